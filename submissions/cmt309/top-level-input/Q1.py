# A made-up sample that runs a demonstration when it is imported.
import re

chosen = input("Which file? ")


def read_file(filename):
    """Open a file and read it."""
    print("Opening", filename)
    with open(filename, "rb") as source:
        return source.read().decode()


def find_acronyms(s):
    """Collect the runs of capitals."""
    return list({match[1]: None for match in re.finditer(r"\b([A-Z]{2,})s?\b", s)})


print(find_acronyms(read_file("C:\\Users\\me\\Desktop\\text.txt")))
