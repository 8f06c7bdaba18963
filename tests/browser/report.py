"""Open a report in Chromium at 1280 px, and use it: `report.py FILE CHECK...`.

tests/gpulint/html.rs writes the reports, and names the checks that suit each.
"""

import json
import re
import shutil
import sys
from collections.abc import Callable
from pathlib import Path

from playwright.sync_api import FloatRect, Locator, Page, expect, sync_playwright

# Without these, Chromium contacts its makers when it starts.
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
]
MILLISECONDS_ALLOWED = 120_000

CHECKS: dict[str, Callable[[Page], None]] = {}


def check(function: Callable[[Page], None]) -> Callable[[Page], None]:
    CHECKS[function.__name__.replace("_", "-")] = function
    return function


def box(element: Locator) -> FloatRect:
    found = element.bounding_box()
    assert found, f"{element} is not shown"
    return found


def gain(text: str) -> float:
    figure = re.search(r"([\d.]+)x", text)
    return float(figure[1]) if figure else 1.0


def kernel(page: Page, name: str) -> Locator:
    """Follow the kernel's link in the side bar."""
    page.locator("nav a").filter(has=page.get_by_text(name, exact=True)).click()
    section = page.locator("section:target")
    expect(section.locator("h2")).to_contain_text(name)
    expect(section).to_be_in_viewport()
    return section


def priority(page: Page, text: str) -> Locator:
    """Find the first row of what to fix that holds the text."""
    return page.locator("#priorities li", has_text=text).first


def follow(page: Page, link: Locator) -> Locator:
    """Click a link, and see that its target has come into view."""
    link.click()
    target = page.locator(":target")
    expect(target).to_be_visible()
    expect(target).to_be_in_viewport()
    return target


def instance_around(target: Locator) -> Locator:
    """Find the heading of the instance that holds the target."""
    return target.locator("xpath=ancestor::details[@class='instance']/summary")


def bank_cells(site: Locator) -> tuple[int, int]:
    """Count the banks and the passes that a lane map fills."""
    cells = [box(cell) for cell in site.locator("rect.on").all()]
    return len({cell["x"] for cell in cells}), len({cell["y"] for cell in cells})


@check
def priorities(page: Page) -> None:
    """The first screen lists what `check` finds, by severity and then by gain."""
    findings = json.loads(Path("check.json").read_text())["diagnostics"]
    order = ["hint", "warning", "error"]
    findings.sort(
        key=lambda it: (order.index(it["severity"]), it["gain"] or 1, it["cost"]), reverse=True
    )
    rows = page.locator("#priorities li")
    expect(rows.locator(".message")).to_have_text(
        [finding["message"].replace("`", "") for finding in findings]
    )
    expect(rows.first).to_be_in_viewport(ratio=1)
    assert abs(gain(rows.first.locator(".gain").inner_text()) / findings[0]["gain"] - 1) < 0.05


@check
def worst_on_top(page: Page) -> None:
    rows = page.locator("#overview tbody tr")
    warned = page.locator("#overview tbody tr.warning")
    gains = [gain(text) for text in warned.locator("td:nth-child(3)").all_inner_texts()]
    assert len(gains) > 10
    assert gains == sorted(gains, reverse=True)
    assert rows.all_inner_texts()[: len(gains)] == warned.all_inner_texts()
    assert gains[0] == gain(page.locator("#priorities .gain").first.inner_text())
    for cell in rows.first.locator("td:visible").all():
        expect(cell).to_be_in_viewport(ratio=0.99)
    assert page.locator("#overview .scrolls").evaluate("it => it.scrollWidth <= it.clientWidth")


@check
def errors_first(page: Page) -> None:
    expect(page.locator("#priorities li").first).to_contain_text("shared-race")
    first, second = (page.locator("#overview tbody tr").nth(row) for row in (0, 1))
    expect(first).to_contain_text(re.compile(r"spread<9, false>\s*1 error"))
    gains = [gain(row.locator("td").nth(2).inner_text()) for row in (first, second)]
    assert gains[0] < gains[1]
    expect(page.locator("#overview tr.error")).to_have_count(1)


@check
def rows_open_instances(page: Page) -> None:
    rows = page.locator("#overview tbody tr", has_text="spread")
    expect(rows).to_have_count(6)
    for row in rows.all():
        name = row.locator(".name").text_content() or ""
        target = follow(page, row)
        expect(instance_around(target).locator(".name")).to_have_text(name)
        expect(instance_around(target)).to_be_in_viewport()
        expect(target.locator(".headline")).to_be_in_viewport()


@check
def finding_in_helper(page: Page) -> None:
    """Each link opens the finding's instance, which starts folded."""
    row = priority(page, "bank-conflict")
    site = follow(page, row.get_by_text("lane map"))
    expect(instance_around(site)).to_contain_text("spread<32, true>")
    assert bank_cells(site) == (1, 32)

    line = follow(page, row.get_by_text("spread.cu:1"))
    expect(line).to_contain_text("out[at] = pick(tile, STEP);")
    card = follow(page, line.locator("xpath=../following-sibling::a[1]"))
    expect(card.locator("mark").first).to_have_text("tile[threadIdx.x * step]")
    expect(follow(page, card.get_by_text("lane map"))).to_contain_text("32 passes")


@check
def one_kernel(page: Page) -> None:
    expect(page.locator("#priorities li")).to_have_text([re.compile("uncoalesced-access")])
    expect(page.locator("main")).not_to_contain_text("spread")


@check
def links(page: Page) -> None:
    """Every link has one target, and a finding's link to a lane map ends at one."""
    script = "all => all.map(it => it.hash?.slice(1) ?? it.id)"
    anchors = page.locator("[id]:not(a)").evaluate_all(script)
    assert len(anchors) == len(set(anchors))
    assert set(page.locator("a").evaluate_all(script)) <= set(anchors)
    maps = page.locator("#priorities a", has_text="lane map").evaluate_all(script)
    assert maps
    for anchor in maps:
        expect(page.locator(f"#{anchor} .lanes")).to_have_count(1)


@check
def time(page: Page) -> None:
    section = kernel(page, "matmul_v0")
    expect(section.locator(".headline")).to_have_text(
        re.compile(r"~\d+ µs on the H100 SXM, bound by the L1 cache")
    )
    expect(section.locator(".loads .bounding")).to_contain_text("L1 and shared")
    expect(section.locator(".loads li")).to_have_count(7)
    for load in section.locator(".loads li").all():
        filled = box(load.locator("i"))["width"] / box(load.locator(".meter"))["width"]
        assert abs(filled * 100 - int(load.inner_text().split()[-1].rstrip("%"))) < 1.5

    roofline = section.locator(".time .chart")
    expect(roofline).to_be_in_viewport(ratio=1)
    expect(roofline).to_contain_text("above the ridge")
    below_roof = box(roofline.locator(".mark"))["y"] - box(roofline.locator(".curve"))["y"]
    assert below_roof > 10, "a kernel that L1 bounds is far from the card's peak"


@check
def keyboard(page: Page) -> None:
    focused = page.locator(":focus")

    def tab_to(text: str) -> None:
        for _ in range(40):
            page.keyboard.press("Tab")
            if text in focused.inner_text():
                expect(focused).to_have_css("outline-style", "solid")
                return
        raise AssertionError(f"Tab does not reach {text}")

    tab_to("What to fix first")
    page.keyboard.press("Enter")
    tab_to("lane map")
    page.keyboard.press("Enter")
    lanes = page.locator(":target .lanes")
    expect(lanes).to_be_in_viewport()
    page.keyboard.press("Shift+Tab")
    expect(focused).to_have_class("row")
    page.keyboard.press("Enter")
    expect(focused.locator("..")).not_to_have_attribute("open", "")


# The least ratio of text to its background, as WCAG defines it, over one element of each kind.
LEAST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
  const paint = (colour) => {
    pen.fillStyle = colour;
    pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data].map((byte) =>
      byte <= 10 ? byte / 255 / 12.92 : ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (it) =>
    it && (behind(it.parentElement), paint(getComputedStyle(it).backgroundColor));
  const kinds = new Map();
  for (const it of document.querySelectorAll('body :not(svg *)')) {
    if (it.firstChild?.nodeType === Node.TEXT_NODE)
      kinds.set(`${it.parentElement.className} > ${it.tagName}.${it.className}`, it);
  }
  return [...kinds].map(([kind, it]) => {
    const ratio = behind(it) / paint(getComputedStyle(it).color);
    return [Math.max(ratio, 1 / ratio), kind];
  }).sort((a, b) => a[0] - b[0])[0];
}"""


@check
def contrast(page: Page) -> None:
    backgrounds = set()
    for is_dark in (True, False):
        page.emulate_media(color_scheme="dark" if is_dark else "light")
        backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        ratio, kind = page.evaluate(LEAST_CONTRAST)
        assert ratio >= 4.5, (is_dark, ratio, kind)
    assert len(backgrounds) == 2


@check
def phone(page: Page) -> None:
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


@check
def markup(page: Page) -> None:
    expect(page.locator("#injected, script, img")).to_have_count(0)
    for part in ("nav", "#priorities", ".finding"):
        expect(page.locator(part).first).to_contain_text("<b id=injected>.cu")
    for part in (".excerpt", ".source"):
        expect(page.locator(part).first).to_contain_text("</code><img id=injected src=x><script>")


@check
def targets(page: Page) -> None:
    expect(page.locator("header")).to_contain_text("gfx942 are modelled, not measured")
    expect(page.locator("#overview tr.warning")).to_have_count(2)
    for target, card in [("gfx942", "MI300X"), ("h100", "H100")]:
        instance = follow(page, page.locator("#overview tr", has_text=target))
        expect(instance.locator(".headline")).to_contain_text(card)
        expect(instance.locator(".features")).to_contain_text("no tensor cores")
        expect(instance.locator(".live.peak").first).to_be_visible()
    instance.get_by_text("as one resource varies").click()
    expect(instance.locator(".charts .mark:visible")).to_have_count(3)
    instance.get_by_text("Targets side by side").click()
    expect(instance.locator(".comparison tr").first.locator("td")).to_have_text(["h100", "gfx942"])


@check
def shared_finding(page: Page) -> None:
    """A finding that two targets have is worded for each, and is shown in full once."""
    for target, cost in [("h100", "32 sectors instead of 4"), ("gfx942", "cache lines instead of")]:
        row = page.locator("#overview tr", has_text="gather").filter(has_text=target)
        findings = follow(page, row).locator(".finding, p > .reference")
        expect(findings).to_contain_text([cost])
    expect(page.locator(".finding", has_text="uncoalesced-access")).to_have_count(1)


@check
def lane_maps(page: Page) -> None:
    source = follow(page, page.locator("#overview tr", has_text="h100")).locator(".source")
    conflict = source.locator("details[open] .site").first
    expect(conflict).to_contain_text("32 passes")
    assert bank_cells(conflict) == (1, 32), "32 lanes queue at one bank"

    line = source.locator("details", has_text="= in[at];")
    sectors = line.locator(".sector:visible")
    expect(sectors).to_have_count(0)
    line.locator("summary").click()
    expect(sectors).to_have_count(4)


@check
def pipeline(page: Page) -> None:
    diagram = kernel(page, "ring_axpy").locator(".pipeline")
    expect(diagram).to_contain_text("2 roles, 4 stages")
    expect(diagram.locator(".role b")).to_have_text(["Threads 0-31", "Threads 32-159"])
    expect(diagram.locator(".role p")).to_have_text(["copy in", "read"])
    full, empty = diagram.locator("tbody tr").all()
    expect(full.locator(".stages i")).to_have_count(4)
    expect(full).to_contain_text("1 arrival and 8 KB")
    expect(full.locator("td")).to_have_text(["arrives", "waits"])
    expect(empty.locator("td")).to_have_text(["waits", "arrives"])
    assert box(full.locator(".head"))["x"] < box(full.locator(".waits"))["x"]
    assert box(empty.locator(".head"))["x"] > box(empty.locator(".waits"))["x"]


@check
def helper_called_twice(page: Page) -> None:
    """The finding's line is the call that it names, though the next call costs as much."""
    line = follow(page, priority(page, "a_tile").get_by_text("wgmma_tile.cu:28"))
    expect(line).to_contain_text("stage_operand<kM>(a_tile")


@check
def cute(page: Page) -> None:
    assert not re.search(r"tuple<|Layout<", page.locator("main").inner_text())
    conflicting, ideal = page.locator("#overview tbody tr").all()
    expect(conflicting).to_contain_text(re.compile(r"from line 396.*3 hints.*shared 4x"))
    expect(ideal).to_contain_text(re.compile(r"from line 315.*1 hint"))

    instance = follow(page, conflicting)
    for part in (".headline", ".loads", ".time .chart", ".finding"):
        expect(instance.locator(part).first).to_be_in_viewport(ratio=1)
    expect(instance.get_by_text("class ProblemShape")).to_be_hidden()
    instance.get_by_text("Template arguments").click()
    expect(instance.locator(".template li", has_text="TiledCopy<").first).to_be_visible()

    for line in (201, 202):
        site = follow(page, priority(page, f"sgemm_2.cu:{line}").get_by_text("lane map"))
        expect(site).to_contain_text("4 passes instead of 1")


@check
def machine_code(page: Page) -> None:
    section = kernel(page, "transpose_naive")
    expect(section.locator(".tiles")).to_contain_text("nvcc 13.0")
    for title, instruction in [("PTX", "st.global"), ("SASS", "STG.E")]:
        listing = section.locator(".listing", has=page.locator("summary", has_text=title))
        listing.locator("summary").click()
        expect(listing.get_by_text(instruction).first).to_be_visible()


def run(page: Page, url: str, name: str) -> None:
    """Afterwards, see that the page loaded nothing else and logged no complaint."""
    page.set_default_timeout(MILLISECONDS_ALLOWED)
    requests: list[str] = []
    complaints: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(url)
    CHECKS[name](page)
    assert (requests, complaints) == ([url], [])


def main() -> None:
    file, *names = sys.argv[1:]
    chromium = shutil.which("chromium")
    assert chromium, "chromium is missing: run scripts/install-tools"
    expect.set_options(timeout=MILLISECONDS_ALLOWED / 4)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        for name in names:
            with browser.new_page(viewport={"width": 1280, "height": 800}) as page:
                run(page, Path(file).resolve().as_uri(), name)
        browser.close()


if __name__ == "__main__":
    main()
