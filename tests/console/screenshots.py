"""Takes the pictures in docs/console.md, from made-up traffic: python -m tests.console.screenshots"""

import asyncio
from pathlib import Path

from tests.benchmarks import rig
from tests.console import sample
from tests.console.browser import launched, visit

DOCS = Path(__file__).parents[2] / "docs"


async def main():
    async with rig.running(*rig.models("")) as proxy:
        await sample.memories(proxy)
        await sample.week(proxy)
        recalled = [each["receipt"] for each in (await proxy.api("/requests?only=recalled")).json["items"]]
        request = max(recalled, key=lambda receipt: receipt["outline"]["removed"])
        async with launched() as browser:
            for name, place, scheme, height in (
                ("console", "overview", "light", 800),
                ("console-request", f"request/{request['id']}", "dark", 900),
            ):
                page = await browser.new_page(viewport={"width": 1440, "height": height}, color_scheme=scheme)
                await visit(page, proxy, place)
                await page.wait_for_selector(".chart text")
                await page.screenshot(path=DOCS / f"{name}.png")


if __name__ == "__main__":
    asyncio.run(main())
