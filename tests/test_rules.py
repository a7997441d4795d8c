"""Spellings, names and .rule files."""

import pickle

import pytest
from samples import FAMILIES, GLIDER, soup, table_text

import lifeloom
from lifeloom import LifeloomError, Rule
from lifeloom.rules import hensel, names

SPELLINGS = {
    "B3/S23": [
        "b3s23",
        "S23/B3",
        "s23b3",
        "B3/23",
        "S23/3",
        "23/B3",
        "3/S23",
        "23/3",
        "B33/S32",
        " B3 / S23 ",
        "Life",
        "conway's life",
        "B3/S23:T0,0",
        "B3ceaiknjqry/S23",
    ],
    "B2/S": ["/2", "B2", "Seeds"],
    "B/S": ["/", "b/s"],
    "B3678/S34678": ["Day & Night", "day and night", "DayAndNight"],
    "B2/S34H": ["34/2h", "b2s34H"],
    "B13/S012V": ["012/13v"],
    "B2-a/S12": ["b2ceikn_s12", "12/2-a", "B2ce2ikn/S12"],
    "B2ace/S3-ak": ["B2-ikn/S3ceinjqry"],
    "345/2/4": ["B2/S345/4", "B2/S345/C4", "g4b2s345", "Star Wars"],
    "/2/3": ["Brian's Brain", "BriansBrain", "B2/S/3"],
    "345/2/4H": ["B2/S345/C4h"],
    "LifeHistory": ["B3/S23History", "lifehistory"],
    "B36/S23History": ["HighLifeHistory", "23/36history"],
    "W110": ["w110"],
    "WireWorld": ["wireworld"],
    "R1,C0,M1,S3..4,B3..3,NM": ["1,3,3,3,4", "r1,c2,m1,s3..4,b3..3,nm"],
    "R1,C0,S2-3,B3": ["R1,C2,S3,2,B3,NM"],
    "R5,C0,M1,S34..58,B34..45,NM:T10,64": ["Bugs:T3,64"],
    "B3/S23:T64,64": ["B3/S23:t64"],
    "B3/S23:T12+2,8": ["B3/S23:T12+14,8"],
    "B3/S23:T12,8": ["B3/S23:T12+12,8"],
    "B3/S23:K12,8*": ["B3/S23:K12,8"],
    "B3/S23:K12*+1,8": ["B3/S23:K12*+5,8"],
    "B3/S23:K11*,8": ["B3/S23:K11*+1,8"],
    "B3/S23:S9": ["B3/S23:s9"],
    "MAPAAD//w/3": ["MAPAAD//w==/3"],
}

TREE = """@RULE Parity
@TREE
num_states=2
num_neighbors=4
num_nodes=9
1 0 0
1 1 1
2 0 1
2 1 0
3 2 3
3 3 2
4 4 5
4 5 4
5 6 7
@COLORS
1 10 20 30 teal
"""


@pytest.mark.parametrize("canonical", SPELLINGS)
def test_spellings(canonical):
    for spelling in canonical, *SPELLINGS[canonical]:
        assert str(Rule(spelling)) == canonical
        assert Rule(spelling) == Rule(canonical) == pickle.loads(pickle.dumps(Rule(spelling)))


@pytest.mark.parametrize("family", FAMILIES)
def test_the_canonical_spelling_is_the_same_rule(family, random):
    pattern = soup(random, FAMILIES[family](random))
    again = pickle.loads(pickle.dumps(pattern))
    assert again.rule == pattern.rule
    assert (
        again.advance(2, engine="reference").cells()
        == pattern.advance(2, engine="reference").cells()
    )


def test_every_name_is_spelled_canonically():
    assert all(str(Rule(name)) == spelling for name, spelling in names.SPELLINGS.items())


def test_hensel_letters_cover_every_arrangement():
    assert len(hensel.shapes()) == 256
    assert len(set(hensel.shapes().values())) == 51


@pytest.mark.parametrize(
    "rule",
    [
        "R1,C0,S2-3,B3",
        "1,3,3,3,4",
        "R1,C0,M0,S2..3,B3..3,NM",
        "23/3/2",
        "B0123478/S01234678",
        "LifeHistory",
    ],
)
def test_other_ways_to_write_life(rule, random):
    pattern = soup(random)
    result = pattern.with_rule(rule).advance(50)
    assert {cell for cell, state in result.cells().items() if state % 2} == set(
        pattern.advance(50).cells()
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("B39/S23", "count 9 exceeds"),
        ("B5/S2V", "count 5 exceeds"),
        ("B1a/S23", "letter a is not valid after 1"),
        ("B2-/S23", "must follow a count"),
        ("B2a/S2H", "cannot have letters"),
        ("23", "unknown rule"),
        ("B3/S23 4", "unknown rule"),
        ("MapleLeaf", "unknown rule"),
        ("BugsHistory", "range 1"),
        ("B3/S23/1", "from 2 to 256"),
        ("B3/S23/257", "from 2 to 256"),
        ("B03/S23/3", "cannot have B0"),
        ("B03/S23History", "cannot have B0"),
        ("345/2/4History", "two-state"),
        ("W111", "even"),
        ("MAP" + "A" * 40, "86, 22 or 6"),
        ("R501,C0,M1,S1..2,B1..2,NM", "from 1 to 500"),
        ("R1,C0,M1,S1..10,B1..2,NM", "at most"),
        ("R2,C0,S3-2,B3", "4-6,9"),
        ("R2,C0,S2,B3,NG", "NM"),
        ("Bugs:K20,20", "torus"),
        ("B3/S23:T8+1,8+1", "two shifts"),
        ("B3/S23:K8*,8+1", "without the twist"),
        ("B3/S23:K0,8", "unbounded"),
        ("B3/S23:S8,9", "sphere"),
        ("B3/S23:Q8", "not a bounded grid"),
        ("B" + "3" * 10_000, "short text"),
        (323, "short text"),
        ("LifeSuper", "only Golly has it"),
    ],
    ids=range(29),
)
def test_bad_rules(text, message):
    with pytest.raises(LifeloomError, match=message):
        Rule(text)


def test_a_tree(random):
    rule = Rule("Parity", TREE)
    pattern = soup(random, "B13/S13V")
    assert pattern.with_rule(rule).advance(20).cells() == pattern.advance(20).cells()
    assert rule.colours == {1: (10, 20, 30)}


def test_a_table_binds_variables_and_takes_the_first_match():
    text = """@RULE T
        @TABLE
        n_states:4
        neighborhood:oneDimensional
        symmetries:none
        var a={1,2}
        var b={a,0}
        0,a,a,a # bound
        0,a,b,3
        1000
        @COLORS
        0 0 0 90 0 30"""
    rule = Rule("T", text)
    rows = [[1, 0, 1], [2, 0, 2], [1, 0, 2], [0, 1, 0], [0, 2, 0]]
    assert [lifeloom.evolve([row], 1, rule, "dead")[0, 1] for row in rows] == [1, 2, 3, 0, 2]
    assert rule.colours == {1: (0, 0, 0), 2: (45, 0, 15), 3: (90, 0, 30)}


def test_where_rule_files_are_found(tmp_path, monkeypatch):
    def definition(states):
        return f"@RULE WireWorld\n@TABLE\nn_states:{states}\nneighborhood:Moore\nsymmetries:none\n"

    def states(name, embedded=""):
        (tmp_path / "a.rle").write_text(f"x = 1, y = 1, rule = {name}\nA!\n{embedded}")
        return lifeloom.load(tmp_path / "a.rle").rule.states

    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user")
    monkeypatch.setenv("LIFELOOM_RULES", str(tmp_path / "named"))
    for folder, count in ("user/rules", 5), ("named", 6), (".", 7):
        (tmp_path / folder).mkdir(parents=True, exist_ok=True)
        for name in "WireWorld", "Other":
            (tmp_path / folder / f"{name}.rule").write_text(
                definition(count).replace("WireWorld", name)
            )
        assert (states("Other"), states("WireWorld")) == (count, 7 if folder == "." else 4)
    assert states("WireWorld", definition(8)) == 8


@pytest.mark.parametrize("name", ["../Parity", "..\\Parity", "{folder}/Parity", "sub/../../Parity"])
def test_a_name_cannot_leave_the_folders(name, tmp_path, monkeypatch):
    name = name.format(folder=tmp_path).split(":")[-1]
    (tmp_path / "Parity.rule").write_text(TREE.replace("Parity", name))
    (tmp_path / "rules/sub").mkdir(parents=True)
    monkeypatch.setenv("LIFELOOM_RULES", str(tmp_path / "rules"))
    with pytest.raises(LifeloomError, match="unknown rule"):
        Rule(name, folder=tmp_path / "rules")


@pytest.mark.parametrize("extension", ["rle", "mc"])
def test_a_rule_file_travels_with_a_saved_pattern(extension, random):
    pattern = soup(random, Rule("Sample", table_text(random, "vonNeumann", "rotate4")))
    again = lifeloom.parse(pattern.to_text(extension))
    assert (again, again.comments) == (pattern, ())


def test_rule_files_as_windows_saves_them(tmp_path):
    (tmp_path / "Parity.rule").write_bytes(TREE.replace("\n", " \r\n").encode("utf-8-sig"))
    assert Rule("Parity", folder=tmp_path) == Rule("Parity", TREE)


TABLE = "@RULE Parity\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("@RULE Parity\nprose\n", "neither @TABLE nor @TREE"),
        (TREE.replace("5 6 7\n", ""), "incomplete"),
        (TREE.replace("5 6 7", "5 6 8"), "line 14: a node's children"),
        (TREE.replace("1 1 1", "1 1 2"), "line 7: state 2"),
        (TREE.replace("1 0 0", "1 1 0"), "empty space"),
        (TABLE + "0,1,0,0\n", "line 6: a transition needs 6"),
        (TABLE + "0,1,0,0,x,1\n", "line 6: 'x' is neither"),
        (TABLE + "var a={1,2}\n0,1,0,0,0,a\n", "line 7: the new state is a variable"),
        (TABLE.replace("rotate4", "rotate8") + "010001\n", "does not suit"),
        (TABLE.replace("vonNeumann", "Margolus"), "line 4: the neighborhood"),
        (
            TABLE.replace(":3", ":256").replace("vonNeumann", "Moore")
            + "".join(f"var {v}={{{','.join(map(str, range(256)))}}}\n" for v in "abcd")
            + "1,a,a,b,b,c,c,d,d,1\n",
            "limit",
        ),
    ],
    ids=range(11),
)
def test_bad_rule_files(text, message):
    with pytest.raises(LifeloomError, match=message):
        GLIDER.with_rule(Rule("Parity", text))


@pytest.mark.parametrize("name", ["MapleLeaf", "B3_S23", "B2a_S9", "Life"])
def test_an_embedded_rule_wins_whatever_its_name(name):
    definition = TREE.replace("Parity", name).replace(
        "@COLORS", "# odd \f\x85\u2028 breaks\n@COLORS"
    )
    pattern = lifeloom.parse(f"x = 1, y = 1, rule = {name}\no!\n{definition}")
    assert pattern.advance(1).population == 4
    assert lifeloom.parse(pattern.to_text()) == lifeloom.parse(pattern.to_text("mc")) == pattern
