# A made-up sample in a poor style.
import re
import os


def read_file(filename):
    temp = open(filename, encoding="utf-8")
    str = temp.read()
    return str


def find_acronyms(s):
    list1 = {}
    # for w in s.split():
    #     print(w)
    for l in re.split(r"\W", s):
        if len(l) > 1:
            if l[0].isupper():
                if l[1].isupper() == True:
                    try:
                        list1[l.rstrip("s")] += 1
                    except:
                        list1[l.rstrip("s")] = 1
    return [*list1]


def find_long_forms(s, acronyms):
    return {}


def replace_acronyms(s, d):
    return s
