"""What a reader does with a report, in Chromium: navigating, searching, and unusual runs."""

import json
import signal
import subprocess
import sys

import pytest
from stratagem.cli import main
from stratagem.dialects import arith
from stratagem.drivers import greedy
from stratagem.ir import parse
from stratagem.listeners import Report, Trace
from stratagem.rise.matmul import matmul, schedules
from stratagem.strategies import normalize, observe, rule, topdown

from languages import Add, Neg, Num, Var, add_zero, mul_two, plus_zero

PHONE = {"width": 390, "height": 750}
FUNCTION = """func.func @f{0}(%a: i32) -> i32 {{
  %zero = arith.constant 0 : i32
  %two = arith.constant 2 : i32
  %sum{0} = arith.addi %a, %zero : i32
  %product{0} = arith.muli %sum{0}, %two {{note = "a remark too long for a phone"}} : i32
  return %product{0} : i32
}}
"""


def reported(strategy, program):
    strategy(program, listeners=[report := Report()])
    return report


@pytest.fixture(scope="module")
def long_run():
    """120 steps: for each function, `plus_zero` and then `mul_two`."""
    return reported(normalize(plus_zero | mul_two), parse("".join(map(FUNCTION.format, range(60)))))


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def heading(page):
    return page.text_content("#heading")


def step_numbers(page):
    return [int(number) for number in texts(page, "#steps .step .number") if number]


def is_in_view(page, selector):
    """Whether the start of the first such element is what is drawn at its position."""
    return page.locator(selector).first.evaluate(
        """element => {
            const { left, top, height } = element.getClientRects()[0];
            return element.contains(document.elementFromPoint(left + 3, top + height / 2));
        }"""
    )


def test_reload_and_back_restore_the_view(visit, written, long_run):
    def view():
        fields = page.input_value("#search"), page.input_value("#rule"), page.is_checked("#whole")
        return heading(page), step_numbers(page), texts(page, "[aria-current] .number"), fields

    def pick(number):
        page.click(f"#steps a:has(.number:text-is('{number}'))")
        page.wait_for_selector(f"#heading:has-text('Step {number}:')")

    page = visit(written(long_run))
    page.select_option("#rule", "mul_two")
    page.fill("#search", "%product5 =")
    page.check("#whole")
    pick(108)
    picked = view()
    assert picked[1] == [12, *range(102, 121, 2)]
    page.reload()
    page.wait_for_selector("body[data-ready]")
    assert view() == picked
    pick(112)
    page.fill("#search", "")
    page.go_back()
    page.wait_for_selector("#heading:has-text('Step 108:')")
    assert view() == picked
    page.click("#show-rules")
    page.reload()
    page.click("#show-steps[aria-pressed=false]")
    assert view() == picked


def test_the_address_keeps_up_with_a_held_key(visit, written, long_run):
    page = visit(written(long_run))
    for _ in range(60):
        page.keyboard.press("j")
    page.wait_for_url("**#step-61")


@pytest.mark.parametrize("size", [{"width": 1280, "height": 600}, PHONE], ids=["wide", "phone"])
def test_rise_terms_are_shown_as_they_print(visit, written, size):
    report, trace = Report(), Trace()
    schedules()["blocking"](matmul(64, 64, 64), listeners=[report, trace])
    page = visit(written(report), "#input-1")
    assert texts(page, "#diff code") == str(trace.at(0)).splitlines()
    page.set_viewport_size(size)
    most_moved = 0
    for number in range(4, trace.count, 12):
        page.evaluate(f"location.hash = 'step-{number}'")
        page.wait_for_selector(f"#heading:has-text('Step {number}:')")
        lines = {
            line.strip() for n in (number - 1, number) for line in str(trace.at(n)).split("\n")
        }
        assert {*texts(page, "#diff .text")} <= lines
        for change in ".changed", ":is(.added, .removed) .text", ".moved .text":
            if found := page.locator(f"#diff {change}").count():
                assert any(is_in_view(page, f"#diff {change} >> nth={n}") for n in range(found))
                break
        most_moved = max(most_moved, page.locator(".side.moved").count())
    assert most_moved >= 8


def test_a_subtree_that_moves_is_shown_as_moved(visit, written):
    large = Add(Neg(Var("a" * 50)), Neg(Var("b" * 50)))
    page = visit(written(reported(add_zero, Add(large, Num(0)))))
    assert sum("a" * 50 in text for text in texts(page, ".side.moved")) == 2
    assert "aaa" not in "".join(texts(page, ".side.added, .side.removed"))


def test_a_change_in_a_long_line_is_in_view(visit, written):
    module = parse(f'"demo.op"() {{a = "{"x" * 5000}slow{"x" * 5000}"}} : () -> ()')
    hurry = rule("demo.op")(lambda op: op.set_attributes(a=f"{'x' * 5000}fast{'x' * 5000}"))
    page = visit(written(reported(topdown(hurry), module)))
    for side, word in (".removed", "slow"), (".added", "fast"):
        assert word in page.text_content(f"{side} .changed")
        assert is_in_view(page, f"{side} .changed")


def test_value_names_are_those_of_the_trace(visit, tmp_path):
    loop = """scf.for %i = %n to %n step %n {
      %0 = arith.index_cast %i : index to i32
      %1 = arith.addi %0, %zero : i32
      "test.use"(%1) : (i32) -> ()
    }
    """
    source, trace, path = (tmp_path / name for name in ("in.mlir", "trace.jsonl", "out.html"))
    source.write_text(
        f"func.func @f(%n: index) {{ %zero = arith.constant 0 : i32 {loop * 2} return }}"
    )
    flags = ["--apply-greedily=arith", "--convert-scf-to-cf", f"--trace-file={trace}"]
    assert main(["opt", str(source), *flags, f"--report={path}"]) == 0
    page, entries = visit(path), [json.loads(line) for line in trace.read_text().splitlines()[1:]]
    assert len(entries) >= 4
    for entry in entries:
        for sign, which in ("-", "first"), ("+", "last"):
            lines = {line[1:].strip() for line in entry["diff"] if line[0] == sign}
            assert lines <= {*texts(page, f".side:{which}-child .text")}
        page.keyboard.press("j")


def test_a_terminated_run_has_a_page(visit, tmp_path):
    source, rules, path = (tmp_path / name for name in ("in.mlir", "rules.py", "out.html"))
    source.write_text(FUNCTION.format(0))
    rules.write_text(
        "import time\nfrom stratagem.strategies import rule\n"
        "@rule('arith.muli')\ndef wait(op):\n    print(flush=True)\n    time.sleep(60)\n"
    )
    flags = [
        f"--load={rules}",
        "--apply-greedily=arith",
        "--apply-greedily=wait",
        f"--report={path}",
    ]
    command = [sys.executable, "-m", "stratagem.cli", "opt", source, *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGTERM)
        process.communicate()
    page = visit(path)
    names = texts(page, "#steps .step .name")
    assert names[:2] == ["Input", "right_zero"] and names[-1] == "The run failed"
    page.keyboard.press("End")
    assert "terminated" in page.text_content("#message")
    assert "arith.muli %a" in page.text_content("#diff")


def test_non_ascii_text_is_shown_and_found(visit, written):
    text = FUNCTION.format(0).replace("remark", "Größe 日本 😀") + '"a.b"() {c = "αβγ"} : () -> ()'
    page = visit(written(reported(topdown(plus_zero), parse(text))))
    assert "Größe 日本 😀" in page.text_content(".added")
    page.fill("#search", "GRÖßE 😀")
    assert step_numbers(page) == [1]
    assert texts(page, ".added mark") == ["Größe", "😀"]
    page.fill("#search", "αβ")  # no step changed this line
    assert (heading(page), texts(page, "#diff mark")) == ("Input", ["αβ"])


def test_each_word_of_a_search_narrows_it_and_is_highlighted(visit, written, long_run):
    page = visit(written(long_run))
    page.fill("#search", "%product42")
    assert step_numbers(page) == [85, 86]
    page.fill("#search", " %product42  MUL_t ")
    assert step_numbers(page) == [86]
    assert texts(page, "#steps .step mark") == texts(page, "#heading mark") == ["mul_t"]
    assert {*texts(page, "#diff mark")} == {"%product42"}
    page.fill("#search", "%product42 (.*")
    assert page.text_content("#count") == "0 steps"


def test_arrow_keys_step_after_the_drop_down_is_used(visit, written, long_run):
    page = visit(written(long_run))
    page.focus("#rule")
    page.select_option("#rule", "mul_two")
    for key, number in ("Right", 4), ("Down", 6), ("Left", 4), ("Up", 2):
        page.keyboard.press(f"Arrow{key}")
        assert (heading(page), page.input_value("#rule")) == (f"Step {number}: mul_two", "mul_two")


@pytest.mark.parametrize(
    "edit",
    [
        lambda op: op.set_location('loc("elsewhere")'),
        lambda op: op.replace(arith.subi(*op.operands)),
    ],
    ids=["location", "copy"],
)
def test_a_step_that_changed_no_text_shows_its_op(visit, written, edit):
    functions = [FUNCTION.format(n) for n in range(40)]
    functions[30] = functions[30].replace("addi", "subi")
    page = visit(written(reported(topdown(rule("arith.subi")(edit)), parse("".join(functions)))))
    assert heading(page).endswith("changed no text")
    assert texts(page, ".place .text") == ["%sum30 = arith.subi %a, %zero : i32"]
    assert is_in_view(page, ".place .text")


def test_a_step_that_changed_no_text_shows_its_node(visit, written):
    tree = Neg([Var(f"name_{n}") for n in range(200)])
    copy = rule(Var)(lambda node: Var(node.name) if node.name == "name_150" else None)
    page = visit(written(reported(topdown(copy), tree)))
    assert texts(page, ".place .text") == ["Var('name_150')"]
    assert is_in_view(page, ".place .text")


@pytest.mark.parametrize("observed", [False, True])
def test_a_run_with_no_rewrites_shows_its_input(visit, written, observed):
    report, nothing, module = Report(), greedy(arith.simplify), parse("func.func private @idle()")
    observe(nothing, report)(module) if observed else nothing(module, listeners=[report])
    page = visit(written(report))
    assert "@idle" in page.text_content("#diff")
    assert page.text_content("#notice") == "Nothing was rewritten."


def test_an_exception_with_no_message_shows_its_type(visit, written):
    (report := Report()).failed(NotImplementedError())
    assert visit(written(report)).text_content("#message") == "NotImplementedError"


def test_a_step_that_does_not_exist_gets_a_notice(visit, written, long_run):
    page = visit(written(long_run), "#step-99999")
    assert page.inner_text("#notice") == "There is no #step-99999 in this report. It has 120 steps."
    page.keyboard.press("j")
    assert heading(page).startswith("Step 2:") and page.is_hidden("#notice")


def test_the_page_fits_a_phone(visit, written, long_run):
    page = visit(written(long_run), "#step-120")
    page.set_viewport_size(PHONE)
    page.wait_for_selector("#sides.single", state="attached")
    assert is_in_view(page, ".added .changed")
    assert page.locator("#diff").bounding_box()["height"] > PHONE["height"] / 2
    for control in "#search", "#rule", "#previous", "#next", "#show-rules":
        box = page.locator(control).bounding_box()
        assert min(box["width"], box["height"]) >= 40 and box["x"] + box["width"] <= 390
    cut_off = "elements => elements.filter(each => each.scrollWidth > each.clientWidth).length"
    assert page.eval_on_selector_all("html, #heading, #diff, #diff code", cut_off) == 0
    page.check("#whole")
    page.eval_on_selector("#diff", "diff => diff.scrollTop = diff.scrollHeight")
    page.wait_for_selector(".row:only-child")
    assert is_in_view(page, ".row:last-child .text")
    page.click("#show-rules")
    assert page.eval_on_selector_all("html, #rules-view", cut_off) == 0


COLOURS = """() => [...document.querySelectorAll("body *")].filter(each => each.checkVisibility()).flatMap(each => {
    let behind = each;
    while (getComputedStyle(behind).backgroundColor === "rgba(0, 0, 0, 0)") behind = behind.parentElement;
    const hasText = [...each.childNodes].some(node => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const parts = [hasText && "", each.matches(".side, .group") && "::before", each.placeholder ? "::placeholder" : false];
    return parts.filter(part => part !== false).map(part => {
        const { color, opacity } = getComputedStyle(each, part);
        return [color, getComputedStyle(behind).backgroundColor, opacity];
    });
})"""  # noqa: E501


def luminance(colour):
    """As WCAG 2 defines it."""
    channels = [int(part) / 255 for part in colour.removeprefix("rgb(").rstrip(")").split(",")]
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in channels]
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_a_contrast_of_4_5(visit, written, scheme):
    module = parse('%a = "x.a"() {s = "old", n = 1, f = @f, t = i32} : () -> i32')
    edit = rule("x.a")(lambda op: op.set_attributes(s="new", n=2, f=None, t=[3, "x"]))
    (report := reported(topdown(edit), module)).failed("a message")
    page, found = visit(written(report)), set()
    page.emulate_media(color_scheme=scheme)
    for fragment in "step-1", "step-9?q=x", "error-1", "input-1?view=rules":
        page.goto(f"{page.url.partition('#')[0]}#{fragment}")
        page.reload()
        page.wait_for_selector("body[data-ready]")
        found |= {tuple(each) for each in page.evaluate(COLOURS)}
    assert len(found) > 15
    for text, background, opacity in found:
        darker, lighter = sorted(map(luminance, (text, background)))
        assert opacity == "1" and (lighter + 0.05) / (darker + 0.05) >= 4.5, (text, background)
