"""Open the two reports that tests/gpulint/html.rs leaves in the current folder, and use them.

source.html covers sgemm.cu and a kernel `flip`, whose file name and comment hold markup, for an
H100 and gfx942. compiled.html covers transpose.cu with the compiler's evidence.
"""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, expect, sync_playwright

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


@contextmanager
def opened(browser: Browser, name: str) -> Iterator[Page]:
    """Open a report. Afterwards, check that it loaded nothing else and logged no complaint."""
    page = browser.new_page(viewport={"width": 1400, "height": 900})
    page.set_default_timeout(MILLISECONDS_ALLOWED)
    requests: list[str] = []
    complaints: list[str] = []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    url = Path(name).resolve().as_uri()
    page.goto(url)
    yield page
    assert (requests, complaints) == ([url], [])


def kernel(page: Page, name: str) -> Locator:
    """Follow the kernel's link in the side bar."""
    page.locator("nav a").filter(has=page.get_by_text(name, exact=True)).click()
    section = page.locator("section:target")
    expect(section.locator("h2")).to_contain_text(name)
    expect(section).to_be_in_viewport()
    return section


def check_markup_stays_text(page: Page) -> None:
    expect(page.locator("#injected, script, img")).to_have_count(0)
    expect(page.locator("nav")).to_contain_text("<b id=injected>.cu")
    expect(kernel(page, "flip")).to_contain_text("</code><img id=injected src=x><script>")


def check_figures(page: Page) -> None:
    flip = kernel(page, "flip")
    expect(flip.locator(".finding.warning")).to_contain_text("bank-conflict")
    expect(flip.locator(".comparison tr").first.locator("td")).to_have_text(["h100", "gfx942"])
    expect(page.locator("header")).to_contain_text("gfx942 are modelled, not measured")

    on_h100 = flip.locator(".instance[open]")
    expect(on_h100.locator(".chart .mark:visible")).to_have_count(3)
    expect(on_h100.locator(".features")).to_contain_text("no tensor cores")
    expect(on_h100.locator(".live.peak").first).to_be_visible()

    roofline = kernel(page, "matmul_v0").locator(".instance[open] .chart").last
    expect(roofline).to_contain_text("compute-bound")
    expect(roofline).to_contain_text("H100")


def check_lane_maps(page: Page) -> None:
    source = kernel(page, "flip").locator(".instance[open] .source")
    conflict = source.locator("details[open] .site").first
    expect(conflict).to_contain_text("32 passes")
    cells = [cell.bounding_box() for cell in conflict.locator("rect.on").all()]
    columns, rows = ({cell[axis] for cell in cells if cell} for axis in ("x", "y"))
    assert (len(columns), len(rows)) == (1, 32), "32 lanes queue at one bank"

    line = source.locator("details", has_text="= in[at];")
    sectors = line.locator(".sector:visible")
    expect(sectors).to_have_count(0)
    line.locator("summary").click()
    expect(sectors).to_have_count(4)


def check_fits_a_phone(page: Page) -> None:
    page.set_viewport_size({"width": 400, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 400


def check_machine_code(page: Page) -> None:
    section = kernel(page, "transpose_naive")
    expect(section.locator(".tiles")).to_contain_text("nvcc 13.0")
    for title, instruction in [("PTX", "st.global"), ("SASS", "STG.E")]:
        listing = section.locator(".listing", has=page.locator("summary", has_text=title))
        listing.locator("summary").click()
        expect(listing.get_by_text(instruction).first).to_be_visible()


def main() -> None:
    chromium = shutil.which("chromium")
    assert chromium, "chromium is missing: run scripts/install-tools"
    expect.set_options(timeout=MILLISECONDS_ALLOWED / 4)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=QUIET)
        with opened(browser, "source.html") as page:
            check_markup_stays_text(page)
            check_figures(page)
            check_lane_maps(page)
            check_fits_a_phone(page)
        with opened(browser, "compiled.html") as page:
            check_machine_code(page)
        browser.close()


if __name__ == "__main__":
    main()
