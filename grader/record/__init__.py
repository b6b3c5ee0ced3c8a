"""The class's record: a folder of results and people's decisions, and all that is made of them."""
