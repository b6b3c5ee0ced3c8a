"""Whether a rubric can be trusted: is it fair to right work, and sharp on wrong work?"""
