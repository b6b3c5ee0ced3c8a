"""The terms and sentence frames from which Q1's texts are drawn. The shortest come first."""

# One letter from each word, and no shorter phrase has all the letters. Each can take a plural s.
PLAIN = {
    "CD": "compact disc",
    "SSD": "solid state drive",
    "LAN": "local area network",
    "ICU": "intensive care unit",
    "HGV": "heavy goods vehicle",
    "VPN": "virtual private network",
    "GUI": "graphical user interface",
    "PDF": "portable document format",
    "MSB": "most significant bit",
    "WWTP": "waste water treatment plant",
}
WITH_SMALL_WORDS = {
    "POS": "point of sale",
    "IVF": "in vitro fertilisation",
    "ROI": "return on investment",
    "ETA": "estimated time of arrival",
    "DWP": "Department for Work and Pensions",
    "RSPB": "Royal Society for the Protection of Birds",
    "NASA": "National Aeronautics and Space Administration",
}
HYPHENATED = {
    "RTC": "real-time clock",
    "LED": "light-emitting diode",
    "NFC": "near-field communication",
    "GPR": "ground-penetrating radar",
    "DSB": "double-sided board",
    "FPGA": "field-programmable gate array",
}
SEVERAL_LETTERS = {
    "TV": "television",
    "UV": "ultraviolet",
    "ECG": "electrocardiogram",
    "PVC": "polyvinyl chloride",
    "DNA": "deoxyribonucleic acid",
    "HTML": "hypertext markup language",
}
# All the letters have come before the last word does.
EARLY_LETTERS = {
    "HR": "heart rate",
    "VR": "virtual reality",
    "RAM": "random access memory",
    "AI": "artificial intelligence",
    "ATM": "automated teller machine",
    "PIN": "personal identification number",
}
WITH_CAPITALS = {
    "RAF": "Royal Air Force",
    "HMM": "hidden Markov model",
    "FFT": "fast Fourier transform",
    "WHO": "World Health Organization",
    "ECB": "European Central Bank",
}
# The first acronym of each pair lies inside the second.
NESTED = [
    {"US": "United States", "USB": None},
    {"CD": "compact disc", "LCD": "liquid crystal display"},
    {"PC": "personal computer", "PCR": "polymerase chain reaction"},
    {"OS": "operating system", "BIOS": None},
    {"IP": None, "VIP": "very important person"},
]
UNDEFINED = ["UK", "BBC", "NHS", "FBI", "JPEG", "GCSE", "UNESCO", "UNICEF"]

# In a frame, {A} is the acronym, {L} its long form and {B} another acronym.
BEFORE = [
    "We like the {L} ({A}).",
    "Ask about our {L} ({A}).",
    "The {L} ({A}) is new.",
    "Our {L}, known as {A}, arrived yesterday.",
    "Nobody knew the {L} by the name {A} until today.",
    'Jo wrote "{L}" on the board, just above {A}.',
]
AFTER = [
    "{A} means {L}.",
    "Our {A} ({L}) is new.",
    "Here {A} stands for {L}.",
    'Jo says {A} is short for "{L}".',
    "The {A}, or {L}, joined the list.",
    "You know {A} already, but perhaps not by its full name, {L}.",
]
DEFINING = BEFORE + AFTER
DEFINING_PLURALS = [
    "We have two {A}s, one {L} each.",
    "Each {L} joins our other {A}s.",
    "Jo counted {A}s, meaning any {L}.",
]
DEFINING_TWICE = ["Ask about {A}s, where {A} means {L}.", "Our {L} ({A}) is just one {A} of many."]
DEFINING_ACROSS_MARKS = [
    'Jo asked "what is {A}?" and we said {L}.',
    'Kim shouted "{L}!" on seeing {A}.',
    "You know {A}; it means: {L}.",
]
DEFINING_BESIDE_ANOTHER = [
    "Unlike the {B}, our {L} ({A}) is new.",
    "Here {A} means {L}, just like the {B} before it.",
]

INSIDE = [
    "We saw the {A} today.",
    "Jo likes the {A}.",
    "Nobody asked about our {A} again.",
    "Kim says that the {A} is fine.",
]
PLURAL = ["We saw two {A}s today.", "Jo likes {A}s.", "Most {A}s, it seems, are fine."]
OPENING = ["{A} prices rose.", "{A} news is rare."]
AFTER_A_LINE_BREAK = ["We saw the\n{A} today."]
REPEATED = [
    "One {A} met another {A}.",
    "Jo took the {A} and the {B} home.",
    "{A} fans like the {A} best.",
    "The {B}, the {A} and the old {A} are here.",
]
PUNCTUATED = [
    "We saw one ({A}) today.",
    "The {A}, we hear, is fine.",
    'Jo wrote "{A}" twice.',
    'Kim asked "which {A}?" twice.',
    "Take the {A}; it is fine.",
    "One thing about the {A}: it works.",
    'Jo cried "the {A}!" and ran.',
    "See the list [{A}] below.",
]
ASIDES = ["It rained.", "The shop opens at nine.", "Nobody minded, and work went on."]
LONE_CAPITALS = ["I agree.", "A dog barked.", "Plan B failed.", "As I said, London Is Big."]
NOT_ASCII = ["The café is open.", "Zoë paid £5.", "Jo said \u201cyes\u201d \u2014 twice."]

LINE_BREAKS = ["\n", "\n\n", "  ", " \n"]
