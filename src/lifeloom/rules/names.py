"""Rules that are better known by name."""

import re

SPELLINGS = {
    "2x2": "B36/S125",
    "34 Life": "B34/S34",
    "Amoeba": "B357/S1358",
    "Anneal": "B4678/S35678",
    "AntiLife": "B0123478/S01234678",
    "Assimilation": "B345/S4567",
    "Bosco's Rule": "R5,C0,M1,S34..58,B34..45,NM",
    "Brian's Brain": "/2/3",
    "Bugs": "R5,C0,M1,S34..58,B34..45,NM",
    "Coagulations": "B378/S235678",
    "Conway": "B3/S23",
    "Conway's Life": "B3/S23",
    "Coral": "B3/S45678",
    "Day & Night": "B3678/S34678",
    "Diamoeba": "B35678/S5678",
    "DryLife": "B37/S23",
    "EightLife": "B3/S238",
    "Fireworks": "2/13/21",
    "Flock": "B3/S12",
    "Fredkin": "B1357/S02468",
    "Frogs": "12/34/3",
    "Gnarl": "B1/S1",
    "HighLife": "B36/S23",
    "HoneyLife": "B38/S238",
    "Just Friends": "B2-a/S12",
    "Life": "B3/S23",
    "Life without Death": "B3/S012345678",
    "Live Free or Die": "B2/S0",
    "Long Life": "B345/S5",
    "Maze": "B3/S12345",
    "Mazectric": "B3/S1234",
    "Morley": "B368/S245",
    "Move": "B368/S245",
    "Pedestrian Life": "B38/S23",
    "Pseudo Life": "B357/S238",
    "Replicator": "B1357/S1357",
    "Seeds": "B2/S",
    "Serviettes": "B234/S",
    "Stains": "B3678/S235678",
    "Star Wars": "345/2/4",
    "tlife": "B3/S2-i34q",
    "Vote": "B5678/S45678",
    "Walled Cities": "B45678/S2345",
}


def simplified(name: str) -> str:
    """Without the case, blanks and punctuation that vary from one writer to the next."""
    return re.sub(r"[\W_]", "", name.lower().replace("&", "and"))


_BY_NAME = {simplified(name): spelling for name, spelling in SPELLINGS.items()}


def spelling_of(name: str) -> str | None:
    return _BY_NAME.get(simplified(name))
