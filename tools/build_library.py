"""Rewrite the library's data files, computing every fact with `identify`.

    python tools/build_library.py

lexicon.tsv is made from Debian's golly package. To add another pattern, give it a row in
others.tsv with a name, a rule and its RLE, and run this.
"""

import csv
import html
import re
from collections import defaultdict
from pathlib import Path

import lifeloom

GOLLY = Path("/usr/share/golly")
LIBRARY = Path(__file__).parent.parent / "src/lifeloom/library"
FACTS = "kind", "period", "speed", "generation", "population", "apgcode"

LEXICON_NOTICE = """\
# Names and cells from the Life Lexicon, release 29, copyright Stephen Silver 1997-2018, updated by
# Dave Greene, with the contributors whom it credits: https://conwaylife.com/ref/lexicon/
# This file is an adaptation of it, under the Creative Commons Attribution-ShareAlike 3.0 Unported
# licence: https://creativecommons.org/licenses/by-sa/3.0/
# Changes: pictures became RLE, a few names were respelled, the text was left out, and the other
# columns were computed.
"""
OTHERS_NOTICE = """\
# The breeder is Bill Gosper's, with its cells as in Golly's collection, and the replicator is
# Nathan Thompson's. The rest were built for Lifeloom, or came out of random soups.
"""

# These entries define a term, and their pictures are examples or fragments.
TERMS = """
(23,5)c/79 Herschel climber; 2c/3 wire; 31c/240 Herschel-pair climber; 5c/9 wire; against the
grain; almost knightship; arm; beacon maker; boat maker; catch and throw; Caterpillar; chicken
wire; clearance; colour of a glider; component; conduit; converter; Cordership; cover; eater; edge
shooter; factory; filter; filter stream; flotilla; fuse; ghost Herschel; GIG; glider synthesis;
glider turner; gliderless; helix; houndstooth agar; inject; keeper; lake; lightspeed bubble;
lightspeed wire; lone dot agar; macrocell; negative spaceship; non-monotonic; octomino; one-sided
spaceship synthesis; onion rings; parasite; partial result; period multiplier; phase change; pi
climber; pi ship; pi wave; PPS; pseudo; pushalong; reanimation; reflector; rle; salvo; seed; slide
gun; slow glider construction; soup; splitter; squaredance; stamp collection; still life; strict
volatility; superstring; switch; switchable gun; symmetric; tagalong; tee; tetromino; titanic
toroidal traveler; transparent lane; trigger; triplet; trivial; turner; Venetian blinds;
volatility; wavestretcher; with the grain; zebra stripes
"""

RESPELLED = {
    "LWSS": "lightweight spaceship",
    "MWSS": "middleweight spaceship",
    "HWSS": "heavyweight spaceship",
    **{f"eater{n}": f"eater {n}" for n in range(1, 6)},
}
MORE_ALIASES = {
    "Gosper glider gun": ["Gosper gun", "Gosper's gun", "glider gun"],
    "eater 1": ["eater"],
}


def plain(markup: str) -> str:
    return " ".join(html.unescape(re.sub("<[^>]*>", "", markup)).split())


def lexicon() -> list[dict[str, str]]:
    skipped = {" ".join(term.split()) for term in TERMS.split(";")}
    pictures, aliases = {}, defaultdict(list)
    for page in sorted(GOLLY.glob("Help/Lexicon/lex_?.htm")):
        for entry in re.split(r"<p><a name=[^>]*>:</a><b>", page.read_text("latin-1"))[1:]:
            heading, _, body = entry.partition("</b>")
            name = plain(heading)
            if picture := re.search(r'"lexpatt:">([.O\s]+)</a>', body):
                pictures[name] = picture[1]
            elif synonym := re.fullmatch(r"= ([^.]*)\.?", plain(body.partition("<hr>")[0])):
                aliases[synonym[1]].append(name)
    rows = []
    for old, picture in pictures.items():
        if old not in skipped:
            name = RESPELLED.get(old, old)
            others = sorted({old, *aliases[old], *MORE_ALIASES.get(name, [])} - {name})
            rle = data_of(lifeloom.parse(picture))
            rows.append({"name": name, "aliases": ";".join(others), "rule": "B3/S23", "rle": rle})
    return rows


def data_of(pattern: lifeloom.Pattern) -> str:
    return "".join(line for line in pattern.to_text().splitlines() if line[0] not in "#x")


def with_facts(row: dict[str, str]) -> dict[str, object]:
    pattern = lifeloom.parse(f"x = 0, y = 0, rule = {row['rule']}\n{row['rle']}")
    found = vars(pattern.identify()) | {"population": pattern.population}
    if found["kind"] not in ("settles", "dies"):
        found["generation"] = None
    return row | {"rule": str(pattern.rule)} | {fact: found[fact] for fact in FACTS}


def write(name: str, notice: str, rows: list[dict[str, object]]) -> None:
    columns = "name", "aliases", "rule", *FACTS, "rle"
    lines = [columns, *(["" if row[c] is None else str(row[c]) for c in columns] for row in rows)]
    (LIBRARY / name).write_text(notice + "".join("\t".join(line) + "\n" for line in lines), "utf-8")


if __name__ == "__main__":
    lines = (LIBRARY / "others.tsv").read_text("utf-8").splitlines()
    others = csv.DictReader((line for line in lines if line[0] != "#"), delimiter="\t")
    tables = [list(map(with_facts, rows)) for rows in (lexicon(), others)]
    write("lexicon.tsv", LEXICON_NOTICE, tables[0])
    write("others.tsv", OTHERS_NOTICE, tables[1])
