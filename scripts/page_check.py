#!/usr/bin/env python3
"""Checks report.html in Chromium, at phone and desktop width, in light and dark."""

import argparse
import html
import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

WIDTHS = {"phone": 360, "desktop": 1200}
# Values of Blink's preferredColorScheme setting.
SCHEMES = {"dark": 0, "light": 1}
SCREENSHOT_HEIGHT = 2400

# The report forbids scripts, and a headless window is never as narrow as a phone. So the report
# goes in a frame, and is measured from outside.
FRAME = """<!doctype html>
<body style="margin:0">
<script>
function inspect(view) {
  const page = view.document, root = page.documentElement, faults = [];
  const overflow = when => {
    const excess = root.scrollWidth - root.clientWidth;
    if (excess > 0) faults.push(`${excess} px too wide ${when}`);
  };
  if (!page.querySelector("main")) faults.push("this is not a report");
  if (view.matchMedia("(prefers-color-scheme: dark)").matches !== $DARK)
    faults.push("the browser did not take the colour scheme");
  if (page.querySelector("script, img, link, iframe, object, embed"))
    faults.push("an element runs or loads something");
  for (const link of page.querySelectorAll("[href]")) {
    const href = link.getAttribute("href");
    if (!href.startsWith("#") || !page.getElementById(href.slice(1)))
      faults.push(`the link ${href} leads nowhere in the page`);
  }
  overflow("as it opens");
  const evidence = page.querySelectorAll("article > div");
  evidence.forEach(body => body.style.display = "block");
  overflow("with the evidence open");
  evidence.forEach(body => body.style.display = "");
  document.querySelector("output").textContent = JSON.stringify(faults);
}
</script>
<output hidden></output>
<iframe src="$URL" width="$WIDTH" height="$HEIGHT" style="border:0;display:block"
        onload="inspect(this.contentWindow)"></iframe>
"""


def faults_of(report: Path, width: int, scheme: str, screenshot: Path | None) -> list[str]:
    """What is wrong with the report at one width and in one colour scheme."""
    values = {
        "DARK": json.dumps(scheme == "dark"),
        "URL": html.escape(report.resolve().as_uri()),
        "WIDTH": str(width),
        "HEIGHT": str(SCREENSHOT_HEIGHT),
    }
    with tempfile.TemporaryDirectory() as scratch:
        frame = Path(scratch, "frame.html")
        frame.write_text(re.sub(r"\$([A-Z]+)", lambda name: values[name[1]], FRAME), "utf-8")
        command = [
            "chromium",
            "--headless",
            "--allow-file-access-from-files",
            "--disable-background-networking",
            "--disable-component-update",
            "--disable-quic",
            "--disable-sync",
            "--no-first-run",
            "--hide-scrollbars",
            f"--user-data-dir={scratch}/profile",
            f"--blink-settings=preferredColorScheme={SCHEMES[scheme]}",
            f"--window-size={width},{SCREENSHOT_HEIGHT}",
            "--dump-dom",
            frame.as_uri(),
        ]
        if os.geteuid() == 0:
            # Chromium will not start as root otherwise.
            command.append("--no-sandbox")
        if screenshot:
            command.append(f"--screenshot={screenshot}")
        ran = subprocess.run(command, capture_output=True, text=True, timeout=180, check=False)
    found = re.search(r"<output[^>]*>(.+?)</output>", ran.stdout)
    if not found:
        return [f"Chromium gave no result: {ran.stderr[-300:]}"]
    return [str(fault) for fault in json.loads(html.unescape(found[1]))]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("reports", type=Path, nargs="+", metavar="REPORT", help="a report.html")
    parser.add_argument("--screenshots", type=Path, metavar="DIR", help="save one of each view")
    arguments = parser.parse_args()
    reports: list[Path] = arguments.reports
    folder: Path | None = arguments.screenshots
    for report in reports:
        if not report.is_file():
            parser.error(f"{report} is not a file")
    if folder:
        folder.mkdir(parents=True, exist_ok=True)

    failed = False
    for report, (device, width), scheme in itertools.product(reports, WIDTHS.items(), SCHEMES):
        view = f"{report.resolve().parent.name}-{device}-{scheme}"
        faults = faults_of(report, width, scheme, folder / f"{view}.png" if folder else None)
        print(f"{view}: {'; '.join(faults) or 'ok'}")
        failed |= bool(faults)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
