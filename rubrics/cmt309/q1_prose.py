"""Written passages for Q1. `[ROV|remotely operated vehicle]` marks a mention to be spelled out."""

import re

from .q1_texts import Text


def passage(marked, **long_forms):
    written, spelled = (re.sub(r"\[(\w+)\|(.+?)\]", side, marked) for side in (r"\1", r"\2"))
    return Text(written, spelled, long_forms)


RUNNING_EXAMPLE = passage(
    "The harbour bought a remotely operated vehicle (ROV) with GPS. Divers now send the "
    "[ROV|remotely operated vehicle] down first. [ROVs|Remotely operated vehicles] never get cold, "
    "a pilot told the BBC.",
    ROV="remotely operated vehicle",
    GPS=None,
    BBC=None,
)
HARDER_EXAMPLE = passage(
    'Its lamp is a ring of LEDs, where LED means "light-emitting diode". Each '
    "[LED|light-emitting diode] lasts for years.\n\nThe water is tested for deoxyribonucleic acid "
    "(DNA). [DNA|Deoxyribonucleic acid] reveals which fish have passed by. The results go to the "
    "Food and Agriculture Organization (FAO). Last spring the [FAO|Food and Agriculture "
    "Organization] shared them.",
    LED="light-emitting diode",
    DNA="deoxyribonucleic acid",
    FAO="Food and Agriculture Organization",
)
# These have one letter from each word, but also other words with the acronym's first letter.
HIDDEN = [
    passage(
        "A GPU, which stands for graphics processing unit, is different from CPUs, says the IT "
        "expert. For some operations, a [GPU|graphics processing unit] is faster than a CPU. "
        "[GPUs|Graphics processing units] are not always faster though.",
        GPU="graphics processing unit",
        CPU=None,
        IT=None,
    ),
    passage(
        "Every hill farm here hires a heavy goods vehicle (HGV) at harvest. The [HGV|heavy goods "
        "vehicle] takes the barley to the coast, and two smaller [HGVs|heavy goods vehicles] bring "
        "back feed.\n\nLarge loads are logged over the LAN, a local area network laid last year. "
        "[LAN|Local area network] faults are rare. When one occurs, the drivers ring the RAC.",
        HGV="heavy goods vehicle",
        LAN="local area network",
        RAC=None,
    ),
    passage(
        "Many clinics now own a scanner for MRI, which means magnetic resonance imaging. "
        "[MRI|Magnetic resonance imaging] uses no radiation, so the NHS prefers it for children.\n"
        'If a scan is worrying, it is sent to the "intensive care unit", known inside the building '
        "as the ICU. Nurses in the [ICU|intensive care unit] can read [MRI|magnetic resonance "
        "imaging] reports at any hour.",
        MRI="magnetic resonance imaging",
        NHS=None,
        ICU="intensive care unit",
    ),
]
