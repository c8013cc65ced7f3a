"""Key press to picture in JupyterLab in Chromium, beside `interact` and ipympl. Needs the `bench` extra.

The clock runs in the page: from the key event until the new picture has loaded, and on until
the next frame has been painted. The figures are medians.
"""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from driving import chromium, open_notebook, served, write_notebook

IMPORTS = "import mixlab, peers, mixlab.explorer.view\nguess = mixlab.Mixture([.5, .5], [55, 80], [5, 5])\n"
CONTENDERS = {
    "mixlab": ("x = mixlab.datasets.faithful().waiting", "mixlab.explore(x, start=guess)"),
    "mixlab, 100,000 values": (
        "x = mixlab.Mixture([.36, .64], [55, 80], [6, 6]).sample(100_000, seed=1)",
        "mixlab.explore(x, start=guess)",
    ),
    "interact": ("%matplotlib inline", "peers.with_interact()"),
    "ipympl": ("%matplotlib widget", "peers.with_ipympl()"),
}
STOPWATCH = """
let began, finish;
window.arm = () => { window.lap = new Promise((resolve) => { finish = resolve; }); };
addEventListener("keydown", (event) => { if (event.isTrusted) began = event.timeStamp; }, true);
const drawn = () => {
  const resolve = finish;
  finish = null;
  const loaded = performance.now() - began, painted = () => resolve([loaded, performance.now() - began]);
  if (resolve) requestAnimationFrame(() => scheduler.postTask(painted, { priority: "user-blocking" }));
};
document.addEventListener("load", (event) => event.target.naturalWidth > 400 && drawn(), true);
const drawImage = CanvasRenderingContext2D.prototype.drawImage;
CanvasRenderingContext2D.prototype.drawImage = function (...a) { drawImage.apply(this, a); drawn(); };
"""


def timed(page, key, pause):
    page.wait_for_timeout(pause + random.uniform(0, 17))  # so that presses do not lock to the display
    page.evaluate("arm()")
    page.keyboard.press(key)
    time.sleep(0.3)  # asking at once would compete with the page for the processor
    return page.evaluate("Promise.race([lap, new Promise((_, fail) => setTimeout(fail, 30000))])")


def measure(page):
    cells = page.locator(".jp-Notebook:visible .jp-InputPrompt")
    cells.first.click()
    page.keyboard.press("Control+Enter")
    page.wait_for_selector(".jp-InputPrompt:has-text('[1]')")
    cells.nth(1).click()
    first = [timed(page, "Control+Enter", 1200) for _ in range(6)]
    row = {
        "first picture, new kernel": first[0][1],
        "first picture, again": median(lap[1] for lap in first[1:]),
    }
    page.wait_for_timeout(1000)
    for action, label in ("step", "Round"), ("change the start", "Mean 1"):
        page.locator(".widget-slider", has_text=label).get_by_role("slider").focus()
        loaded, painted = zip(*(timed(page, "ArrowRight", 100) for _ in range(24)), strict=True)
        row |= {f"{action}: loaded": median(loaded), f"{action}: painted": median(painted)}
    return row


if __name__ == "__main__":
    rows = {}
    with tempfile.TemporaryDirectory() as folder, served("lab", folder) as server, chromium() as browser:
        shutil.copy(Path(__file__).with_name("peers.py"), folder)
        for i, (name, (prepare, show)) in enumerate(CONTENDERS.items()):
            write_notebook(Path(folder, f"{i}.ipynb"), IMPORTS + prepare, show)
            with browser.new_page(viewport={"width": 1600, "height": 1000}) as page:
                page.add_init_script(STOPWATCH)
                open_notebook(page, server, f"{i}.ipynb")
                rows[name] = measure(page)
    print(f"| ms | {' | '.join(rows)} | interact / mixlab | ipympl / mixlab |\n{'|---' * 7}|")
    for action, own in rows["mixlab"].items():
        times = " | ".join(f"{row[action]:.0f}" for row in rows.values())
        ratios = " | ".join(f"{rows[peer][action] / own:.1f}" for peer in ("interact", "ipympl"))
        print(f"| {action} | {times} | {ratios} |")
