"""English words whose full stop need not end a sentence, as alternatives for a pattern."""


def _either(words: str) -> str:
    return "(?:" + "|".join(words.replace(".", r"\.").split()) + ")"


BEFORE_NAME = _either(
    """mr mrs ms mx messrs mme mlle dr drs prof rev fr hon pres gov govs sen sens rep reps lt col
    gen maj capt cmdr adm sgt cpl pvt pfc spc brig det insp supt atty amb mt ft e.g i.e cf viz vs
    v"""
)
"""Something always follows these."""

BEFORE_NUMBER = _either(
    "no nos art sec ch chap fig figs eq eqs eqn tab vol vols p pp ref refs op ext mar apt est ca"
)
"""Abbreviations only where a number follows: most are also plain words."""

ANYWHERE = _either(
    """jan feb apr jun jul aug sep sept oct nov dec mon tue tues thu thur thurs fri st ave blvd rd
    jr sr esq inc corp co ltd bros dept univ assn govt etc al approx resp incl ph.d oz lb lbs sq
    calif fla conn colo ariz mich minn tenn okla wis"""
)
"""These may also be a sentence's last word."""

STARTERS = _either(
    """The An It Its He She They We You His Her Their Our My This That These Those There Here But
    And Yet So However Meanwhile Then Now Still Also In On At As By For From With If When While
    After Before Although Though Because Since What Why How Who Some Many Most Both Each All One
    Nobody Everyone Officials Police Authorities According Despite Last Later Today Yesterday"""
)
"""With a capital, these mark a new sentence rather than a name."""

UNFINISHED = _either("a an the of to and or but for from with by at as than that its their is was")
"""No headline ends in one of these."""
