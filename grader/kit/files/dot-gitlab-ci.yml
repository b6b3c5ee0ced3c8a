public-cases:
  image: python:$python
  script:
    - python -m pip install --quiet -r requirements.txt
    - python check.py --junit junit.xml
  artifacts:
    when: always
    reports:
      junit: junit.xml
