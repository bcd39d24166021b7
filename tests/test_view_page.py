"""The page of `tfopt-view`, in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from graphs import fed, noise, op, pbtxt
from test_view import HOSTILE, write_model

from tfopt.tools import view

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=30_000)

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
EXAMPLE = Path(__file__).parents[1] / "examples/shapes.pb"

pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Chromium is not installed")


@pytest.fixture(scope="module")
def browser():
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture
def visit(browser, tmp_path):
    """Opens the page for some arguments. It must raise no error, and ask for no other file."""
    page, faults, path = browser.new_page(offline=True), [], tmp_path / "page.html"
    page.on("pageerror", faults.append)
    page.on("console", lambda message: faults.append(message.text))
    page.on("request", lambda request: request.url == path.as_uri() or faults.append(request.url))

    def visit(*arguments):
        assert view.main([*map(str, arguments), "-o", str(path)]) == 0
        page.goto(path.as_uri())
        expect(page.locator("#details h2")).to_have_text("import")
        return page

    yield visit
    page.close()
    assert faults == []


def box(page, text):
    return page.locator(".box", has=page.get_by_text(text, exact=True))


def step(page, name):
    page.locator("#steps").get_by_text(name, exact=True).first.click()


def test_a_tour_of_the_example(visit):
    page = visit(EXAMPLE)
    details = page.locator("#details")

    expect(box(page, "MatMul")).to_have_count(0)
    box(page, "dense").click()
    expect(box(page, "MatMul")).to_have_count(1)
    page.locator(".tab", has_text="dense").click()
    expect(box(page, "MatMul")).to_have_count(0)

    page.fill("#search", "rsqrt")
    expect(details.locator("h2")).to_have_text("Found 3 nodes")
    expect(page.locator(".box.scope.found")).to_have_count(3)
    page.press("#search", "Enter")
    expect(page.locator(".box.selected")).to_contain_text("Rsqrt")
    expect(page.locator(".box.selected")).to_be_in_viewport()
    expect(details).to_contain_text("functional/batch_normalization/batchnorm/Rsqrt")
    page.fill("#search", "")

    step(page, "fold-batch-norm")
    expect(details.locator("section", has_text="Removed")).to_contain_text("Mul")
    expect(details.locator("section", has_text="that fired")).to_contain_text("scale-into-weights")
    expect(page.locator(".box.added")).to_have_count(3)
    page.keyboard.press("ArrowRight")
    expect(details.locator("h2")).not_to_have_text("fold-batch-norm")
    page.click("#previous")
    expect(details.locator("h2")).to_have_text("fold-batch-norm")

    step(page, "fuse")
    expect(page.locator(".box.kernel", has_text="convolution")).to_have_count(3)
    page.click("#tabs [value=arena]")
    page.locator(".buffer").first.click()
    expect(details).to_contain_text("fusion 0")

    step(page, "vectorize-loops")
    expect(page.locator("#tabs [value=graph]")).to_be_disabled()
    expect(page.locator("#listing .come", has_text="vector<").first).to_be_visible()
    expect(page.locator("#listing .gone").first).to_be_visible()

    step(page, "import")
    for _ in range(page.locator("#steps button").count() - 1):
        page.click("#next")
    expect(details.locator("h2")).to_have_text("lower-loop-to-llvm")


def test_names_are_text_and_edges_and_devices_are_told_apart(visit, tmp_path):
    write_model(model := tmp_path / "<b>model.pbtxt")
    page = visit(model, "--constant-fold")
    expect(page.locator("#title")).to_have_text(str(model))
    expect(box(page, HOSTILE)).to_have_count(1)
    page.fill("#search", "</script><b>")
    page.locator("#details .link").click()
    expect(page.locator("#details p")).to_have_text(HOSTILE)
    expect(page.locator("b")).to_have_count(0)

    expect(page.locator(".edge.control")).to_have_count(1)
    expect(page.locator(".edge.data", has_text="?\N{MULTIPLICATION SIGN}16")).to_have_count(2)
    expect(page.locator("#colours .key")).to_have_text(["/cpu:0", "/cpu:1"])
    first, second = (box(page, name).locator(".face") for name in ("relu", "second/product"))
    assert first.get_attribute("style") != second.get_attribute("style")

    page.click("#tabs [value=listing]")
    expect(page.locator("#listing")).to_contain_text("</script><b>")
    expect(page.locator("b")).to_have_count(0)


def test_a_large_graph_without_scopes_is_shown_in_parts(visit, tmp_path):
    x = fed(noise(2))
    terms = [op.Neg(x, name=f"term{n}") for n in range(400)]
    (model := tmp_path / "wide.pbtxt").write_text(pbtxt(op.AddN(*terms)))
    page = visit(model, "--cse")
    assert page.locator(".box").count() < 20
    page.fill("#search", "term399")
    page.press("#search", "Enter")
    expect(page.locator(".box.selected")).to_be_in_viewport()
    box(page, "Nodes 51 to 100").click()
    expect(box(page, "AddN")).to_contain_text("data inputs not drawn")
