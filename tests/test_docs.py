import re

from assistive.cues.table import RULES
from assistive.settings import DEFAULT_BUTTONS, Body, Settings, Sound, read_settings
from helpers import ROOT


def test_the_deployed_settings_are_the_defaults():
    assert read_settings(ROOT / "deploy/settings.yaml") == Settings()


def test_every_setting_cue_and_button_is_in_the_manual():
    pages = {path.stem: path.read_text("utf-8") for path in (ROOT / "docs").glob("*.md")}
    assert all(f".{key}`" in pages["settings"] for key in (*Body.model_fields, *Sound.model_fields))
    assert all(f"`{key}`" in pages["settings"] for key in DEFAULT_BUTTONS)
    assert [name for name in RULES if f"`{name}`" not in pages["wearing"]] == []


def test_links_lead_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("models/*.md")]:
        for target in re.findall(r"\]\(([^)#]+)", page.read_text("utf-8")):
            assert (page.parent / target).exists(), f"{page.name}: {target}"
