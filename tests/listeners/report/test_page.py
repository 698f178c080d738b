"""The page, in Chromium."""

import os
import subprocess
import sys

import pytest
from stratagem.cli import main
from stratagem.drivers import greedy
from stratagem.ir import parse, to_text
from stratagem.listeners import Report, Trace
from stratagem.strategies import normalize

import workloads
from languages import Add, Neg, Num, Var, add_zero, mul_two, neg_neg, plus_zero
from oracle import judged
from paths import ROOT
from with_stratagem import RULES

EXAMPLES = ROOT / "examples"
MARKUP = "</script><!-- <img src=x> $data &amp;"
PROGRAM = f"""
func.func @f(%a: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %b = arith.addi %a, %zero : i32
  %needle = arith.muli %b, %two {{note = "{MARKUP}"}} : i32
  %c = arith.addi %a, %zero : i32
  %d = arith.subi %needle, %c : i32
  return %d : i32
}}
"""


@pytest.fixture
def small():
    report, trace = Report(neg_neg, title=MARKUP), Trace()
    normalize(plus_zero | mul_two)(parse(PROGRAM), listeners=[report, trace])
    return report, trace.rewrites


def side(page, which):
    return page.locator(f".side:{which}-child:not(.blank) code").all_text_contents()


def heading(page):
    return page.text_content("#heading")


def listed(page):
    return page.locator("#steps .step .name").all_text_contents()


def test_each_step_shows_the_programs_before_and_after(visit, written, small):
    report, rewrites = small
    page = visit(written(report))
    page.keyboard.press("w")
    assert len(rewrites) == 3
    for number, rewrite in enumerate(rewrites, 1):
        assert heading(page) == f"Step {number}: {rewrite.rule}"
        for which, place in ("first", rewrite.before), ("last", rewrite.after):
            assert judged("\n".join(side(page, which))) == judged(to_text(place.root))
        page.keyboard.press("j")


def test_text_stays_text(visit, written, small):
    page = visit(written(small[0]), "#input-1")
    assert page.text_content("#title") == MARKUP
    assert MARKUP in page.text_content("#diff")
    assert page.locator("img").count() == 0
    assert "default-src 'none'" in page.get_attribute("meta[http-equiv]", "content")


def test_keys_and_links(visit, written, small):
    page = visit(written(small[0]), "#step-2")
    assert heading(page).startswith("Step 2:")
    for key, title in ("ArrowRight", "Step 3"), ("k", "Step 2"), ("Home", "Input"), ("End", "Step"):
        page.keyboard.press(key)
        assert heading(page).startswith(title)
    page.wait_for_url("**#step-3")
    page.click("a[href='#step-1']")
    page.wait_for_selector("#heading:has-text('Step 1:')")
    page.click(".group")
    assert listed(page) == ["Input"]


def test_search_filter_and_chart(visit, written, small):
    page = visit(written(small[0]))
    page.keyboard.press("/")
    page.keyboard.type("</SCRIPT><!--k")
    assert listed(page) == []
    page.keyboard.press("Backspace")
    assert listed(page) == ["plus_zero", "mul_two"]
    page.fill("#search", "")
    page.keyboard.press("Enter")
    page.select_option("#rule", "plus_zero")
    assert listed(page) == ["plus_zero"] * 2
    page.keyboard.press("j")
    assert heading(page) == "Step 3: plus_zero"
    page.keyboard.press("r")
    cells = page.locator("#chart td:is(:nth-child(1), :nth-child(3))").all_text_contents()
    assert cells == ["plus_zero", "2", "mul_two", "1", "neg_neg", "0"]
    page.click("#chart button:text('mul_two')")
    assert heading(page) == "Step 2: mul_two"


def test_trees_in_several_runs_in_a_narrow_window(visit, written):
    report = Report()
    for name in "first", "second":
        normalize(add_zero)(Neg(Add(Var(name), Num(0))), listeners=[report])
    page = visit(written(report), "#step-2")
    assert "second" in "".join(side(page, "first"))
    assert "first" not in page.text_content("#diff")
    assert "Add" not in "".join(side(page, "last"))
    page.set_viewport_size({"width": 380, "height": 700})
    page.wait_for_selector("#sides.single", state="attached")
    assert page.evaluate("document.documentElement.scrollWidth") == 380


def test_a_long_run_stores_changes_and_draws_what_is_in_view(visit, written):
    text, report = workloads.arith(2000), Report()
    result = greedy(RULES)(parse(text), listeners=[report])
    steps = sum(tally.kept for tally in report.rules.values())
    assert steps > 200
    assert len(report.html()) < 3 * len(text)
    page = visit(written(report), f"#step-{steps}")
    folds = page.locator(".fold b").all_text_contents()
    page.locator(".fold").first.click()
    assert page.locator(".fold b").all_text_contents() != folds
    page.keyboard.press("w")
    page.eval_on_selector("#diff", "diff => diff.scrollTop = diff.scrollHeight")
    page.wait_for_selector(f".side[data-number='{len(to_text(result.root).splitlines())}']")
    assert page.locator(".row, .step").count() < 80


def test_an_empty_report(visit, written):
    assert heading(visit(written(Report()))) == "Nothing was rewritten"


def test_the_command_reports_every_part_and_every_failure(visit, tmp_path, capsys):
    source, path = tmp_path / "in.mlir", tmp_path / "out.html"
    source.write_text("// -----\n".join([PROGRAM, "<b>nonsense\n", PROGRAM.replace("@f", "@g")]))
    steps = ["--apply-greedily=arith", "--canonicalize"]
    assert main(["opt", str(source), "--split-input-file", *steps, f"--report={path}"]) == 1
    page = visit(path)
    landmarks = page.locator(".input .name, .error .name").all_text_contents()
    assert landmarks == ["Input 1", "The run failed", "Input 3"]
    assert page.locator(".group .name").first.text_content().startswith("1. greedy")
    page.keyboard.press("End")
    assert "@g" in page.text_content("#diff")
    page.click("#failed")
    assert page.wait_for_selector("#message").text_content() == capsys.readouterr().err.rstrip("\n")


def test_a_run_that_does_not_end_is_reported(visit, tmp_path, capsys):
    source, path = tmp_path / "in.mlir", tmp_path / "out.html"
    source.write_text(PROGRAM)
    flags = ["--apply-greedily=arith", "--max-steps=1", f"--report={path}"]
    assert main(["opt", str(source), *flags]) == 1
    page = visit(path, "#error-1")
    assert page.text_content("#message") == capsys.readouterr().err.rstrip("\n")
    page.keyboard.press("k")
    assert heading(page).startswith("Step ")


def test_the_report_may_not_replace_the_input(tmp_path, capsys):
    (source := tmp_path / "in.mlir").write_text(PROGRAM)
    assert main(["opt", str(source), f"--report={source}"]) == 2
    assert "would overwrite" in capsys.readouterr().err
    assert source.read_text() == PROGRAM


def test_the_same_run_gives_the_same_bytes(tmp_path):
    for seed in "1", "2":
        script = "from stratagem.cli import main; main()"
        flags = [EXAMPLES / "scale.mlir", "--canonicalize", f"--report={tmp_path / seed}"]
        environment = {**os.environ, "PYTHONHASHSEED": seed}
        subprocess.run([sys.executable, "-c", script, "opt", *flags], env=environment, check=True)
    assert (tmp_path / "1").read_bytes() == (tmp_path / "2").read_bytes()


def test_a_write_that_fails_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (path := tmp_path / "report.html").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"report\.html"):
        Report().write(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]
