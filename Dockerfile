FROM python:3.12-slim
COPY pyproject.toml constraints.txt README.md LICENSE /src/
COPY grader /src/grader
RUN apt-get update && apt-get install -y --no-install-recommends libseccomp2 \
    && pip install --no-cache-dir --constraint /src/constraints.txt /src
WORKDIR /course
ENTRYPOINT ["grader"]
