"""A birthday is a pair of strings: its month and its day."""


def unique_day(day, birthdays):
    return [own for _, own in birthdays].count(day) == 1


def unique_month(month, birthdays):
    return [own for own, _ in birthdays].count(month) == 1


def contains_unique_day(month, birthdays):
    return any(unique_day(day, birthdays) for own, day in birthdays if own == month)
