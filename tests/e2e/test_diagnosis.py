"""Roles, default hypotheses and tables of cases, as a user meets them."""

import csv
import itertools

import pytest
from conftest import Abduce

ASIA = "examples/asia.bif"
PUMP = "examples/pump.xdsl"
LEVELS = """network n {}
variable Fault { type discrete [2] { yes, no }; }
variable Temp { type discrete [3] { "0 to 10", "10 to 20", "20 to 1500" }; }
variable Lamp { type discrete [2] { on, off }; }
probability (Fault) { table 0.1, 0.9; }
probability (Temp | Fault) { (yes) 0.1, 0.2, 0.7; (no) 0.6, 0.3, 0.1; }
probability (Lamp | Fault) { (yes) 0.9, 0.1; (no) 0.2, 0.8; }
"""


def rows(abduce: Abduce, *words: str) -> list[dict[str, str]]:
    return list(csv.DictReader(abduce.text(*words).splitlines()))


@pytest.mark.parametrize("model", [ASIA, PUMP])
def test_the_roles_that_info_writes_change_nothing(abduce: Abduce, model: str) -> None:
    roles = abduce.write("roles.csv", abduce.text("info", model, "--csv"))
    question = ["explain", model, "-e", "dysp=yes" if model == ASIA else "Noise=loud"]
    assert abduce.json(*question, "--roles", roles) == abduce.json(*question)


def test_roles_as_a_spreadsheet_saves_them(abduce: Abduce) -> None:
    header = "\ufeffVariable;Role;Cost;Title;Remark\r\n"
    text = header + "lung;Fault;;Lung cancer;x\r\nxray;test;1,5;X-ray;\r\n;;;;\r\n"
    roles = ["--roles", abduce.write("roles.csv", text)]
    assert "Lung cancer" in abduce.text("explain", ASIA, *roles, "-e", "x-ray=yes")
    assert [test["cost"] for test in abduce.json("next", ASIA, *roles)["tests"]] == [1.5]
    table = abduce.write("cases.csv", "X-ray\nyes\n")
    assert rows(abduce, "explain", ASIA, *roles, "--cases", table)[0]["leader"] == "lung"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("variable,role\nlung,fault\nxary,test\n", "roles.csv:3: the model has no variable 'xary'"),
        ("variable,role\nlung,cause\n", "roles.csv:2: there is no role 'cause'"),
        ("variable,normal\nlung,fine\n", "roles.csv:2: lung has no state 'fine'"),
        ("variable,cost\nxray,dear\n", "roles.csv:2: the cost 'dear' is not a number"),
        ("variable,roles\nlung,fault\n", "looks like role"),
        ("variable,role\nlung,fault\nlung,test\n", "roles.csv:3: lung is given its role twice"),
        ("lung,fault\n", "needs a column `variable`"),
    ],
)
def test_a_bad_file_of_roles_names_its_line(abduce: Abduce, text: str, message: str) -> None:
    roles = abduce.write("roles.csv", text)
    assert message in abduce.run("explain", ASIA, "--roles", roles, status=1).stderr


def test_the_atoms_of_a_program_take_roles(abduce: Abduce) -> None:
    roles = abduce.write(
        "roles.csv", "variable,role,cost\ncrashed(_),fault,\nalert(orders),test,2\n"
    )
    answer = abduce.json("next", "examples/services.pl", "--roles", roles)
    assert all(each["name"].startswith("crashed(") for each in answer["hypotheses"])
    assert [(test["variable"], test["cost"]) for test in answer["tests"]] == [("alert(orders)", 2)]


def test_without_roles_each_row_is_explained_as_if_alone(abduce: Abduce) -> None:
    names = ["xray", "dysp", "smoke"]
    cases = list(itertools.product(["yes", "no"], ["yes", "no", ""], ["yes", ""]))
    table = abduce.write("cases.csv", "".join(",".join(row) + "\n" for row in [names, *cases]))
    for case, row in zip(cases, rows(abduce, "explain", ASIA, "--cases", table), strict=True):
        findings = [
            word for n, s in zip(names, case, strict=True) if s for word in ("-e", f"{n}={s}")
        ]
        best = abduce.json("explain", ASIA, *findings, "--brief")["explanations"][0]
        assert row["explanation"] == (" + ".join(best["claims"]) or "none")
        assert float(row["explanation_posterior"]) == pytest.approx(best["posterior"])


def test_cells_hold_numbers_positions_and_sets(abduce: Abduce) -> None:
    cells = [
        "25.3;",
        "1,200.50;",
        "12,5;",
        ";#1",
        ";{on, off}",
        ";~{on}",
        ";{on 0.5, off 0.25}",
        "-1;",
    ]
    table = abduce.write("cases.csv", "Temp;Lamp\n" + "\n".join(cells))
    found = rows(abduce, "query", abduce.write("m.bif", LEVELS), "--cases", table)
    assert [float(row["Fault=yes"]) for row in found[:-1]] == pytest.approx(
        [7 / 16, 7 / 16, 2 / 29, 1 / 73, 0.1, 1 / 73, 0.0475 / (0.0475 + 0.27)]
    )
    assert found[-1]["error"].endswith("takes numbers from 0 up to 1500")


def test_a_score_weighs_its_rows_and_has_a_baseline(abduce: Abduce) -> None:
    table = abduce.write(
        "cases.csv", "NumCases,Temp,Lamp,Fault\n6,5,off,no\n3,25,on,yes\n1,5,off,yes\n"
    )
    summary = abduce.json(
        "query", abduce.write("m.bif", LEVELS), "--cases", table, "--truth", "Fault"
    )
    score = summary["score"]
    assert (score["cases"], score["commonest"]) == (10, "no")
    assert [score["top1"], score["baseline"], score["balanced"]] == pytest.approx([0.9, 0.6, 0.875])


def test_a_page_of_cases_names_its_model_and_premises(abduce: Abduce) -> None:
    table = abduce.write("cases.csv", "xray\nyes\n")
    abduce.run(
        "query", ASIA, "--cases", table, "-e", "dysp=yes", "--do", "smoke=no", "--html", "p.html"
    )
    page = (abduce.folder / "p.html").read_text(encoding="utf-8")
    assert all(words in page for words in ("asia.bif", "dysp=yes", "smoke=no", "whatif"))
    assert "examples/" not in page


def test_a_study_of_a_model_scores_its_differentials(abduce: Abduce) -> None:
    study = abduce.json("study", PUMP, "--models", "100")
    allies = [row for row in study["rows"] if row["degree"] < 0 and row["count"]]
    assert allies
    assert all(row["dif"] == pytest.approx(row["ind"], abs=5) for row in allies)
    assert 90 < study["overall"]["dif"] <= 100


def hub(name: str, states: str, prior: str, rows: list[str]) -> str:
    """A root with four signs, `{name}0` to `{name}3`, each with these rows."""
    text = f"variable {name} {{ type discrete [{states.count(',') + 1}] {{ {states} }}; }}\n"
    text += f"probability ({name}) {{ table {prior}; }}\n"
    labelled = " ".join(f"({s}) {row};" for s, row in zip(states.split(", "), rows, strict=True))
    for i in range(4):
        text += f"variable {name}{i} {{ type discrete [2] {{ yes, no }}; }}\n"
        text += f"probability ({name}{i} | {name}) {{ {labelled} }}\n"
    return text


def test_an_explanation_owns_up_to_a_disease_that_it_does_not_name(abduce: Abduce) -> None:
    text = hub("Kind", "a, b, c", "0.5, 0.3, 0.2", ["0.1, 0.9", "0.1, 0.9", "0.12, 0.88"])
    text += (
        "variable Leak { type discrete [2] { yes, no }; } probability (Leak) { table 0.1, 0.9; }"
    )
    text += "variable Wet { type discrete [2] { yes, no }; }"
    text += "probability (Wet | Leak) { (yes) 0.9, 0.1; (no) 0.05, 0.95; }"
    words = ["explain", abduce.write("m.bif", text), "-e", "Kind0=yes", "-e", "Wet=yes"]
    best, *others = abduce.json(*words)["explanations"]
    assert (best["claims"], best["presumed"]) == (["Leak"], ["Kind=a"])
    assert {"claims": ["Kind=b", "Leak"]}.items() <= others[0].items()
    shown = abduce.text(*words)
    assert "Each also has Kind=a" in shown
    assert "nothing that the findings raise" in shown
    assert "Leak alone" not in shown
    assert "none of the hypotheses" not in shown


def test_two_likely_faults_are_no_close_call(abduce: Abduce) -> None:
    text = hub("A", "yes, no", "0.2, 0.8", ["0.9, 0.1", "0.05, 0.95"])
    text += hub("B", "yes, no", "0.21, 0.79", ["0.9, 0.1", "0.05, 0.95"])
    answer = abduce.json("explain", abduce.write("m.bif", text), "-e", "A0=yes", "-e", "B0=yes")
    assert answer["explanations"][0]["claims"] == ["A", "B"]
    assert not answer.get("notes")


@pytest.mark.parametrize("command", ["sensitivity", "whatif"])
def test_decisions_show_titles_and_their_json_keeps_names(abduce: Abduce, command: str) -> None:
    words = [command, ASIA, "--roles", "examples/asia-roles.csv", "-e", "dysp=yes"]
    shown = abduce.text(*words)
    assert "bronchitis" in shown and "short of breath" in shown and "dysp" not in shown
    assert abduce.json(*words)["evidence"] == ["dysp=yes"]
