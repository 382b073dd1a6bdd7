"""Checks that a component's state is the same after study, and after saving and loading. state_test.go runs it."""

import json
import tempfile
import unittest
from pathlib import Path
from types import SimpleNamespace

import evoke
from evoke.service import STATE_FILE, FeatureService


def service_that_finds(found: object) -> FeatureService:
    class Plugin(evoke.Extractor):
        def study(self, sentences: list[evoke.Sentence], setting: evoke.Setting) -> None:
            self.state = found

        def extract(self, sentence: evoke.Sentence) -> list[dict[str, float]]:
            return []

    service = FeatureService(Plugin)
    service.Configure(SimpleNamespace(data="{}"))
    return service


class StateTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        setting = SimpleNamespace(types=["Die"], roles={}, attributes={}, seed=1, device="cpu")
        self.request = SimpleNamespace(setting=setting, inputs=[], sentences=[], path=folder.name)

    def loaded_state(self) -> object:
        service = service_that_finds(None)
        service.Load(self.request)
        return service.component.state

    def test_keys_keep_their_types(self) -> None:
        found = {
            "died": {3: {"Die": 2}, "3": {"O": 1}},
            "others": [{("passed", ("away", 1)): 0.5, None: 1, True: 2, 2.5: 3}],
            "like the encoding": {"__evoke_pairs__": [[1, 2]]},
        }
        service = service_that_finds(found)
        service.Fit(self.request)
        service.Save(self.request)
        self.assertEqual(repr(service.component.state), repr(found))
        self.assertEqual(repr(self.loaded_state()), repr(found))

    def test_plain_json_loads_as_it_is(self) -> None:
        state = {"died": {"3": [1, None]}}
        Path(self.request.path, STATE_FILE).write_text(json.dumps({"width": 0, "features": [], "state": state}))
        self.assertEqual(self.loaded_state(), state)

    def test_what_cannot_be_saved_is_named(self) -> None:
        with self.assertRaisesRegex(TypeError, r"self\.state\['died'\]\[0\] is a set"):
            service_that_finds({"died": [{1}]}).Fit(self.request)
        with self.assertRaisesRegex(TypeError, r"the key b'x' of self\.state\[1\] is a bytes"):
            service_that_finds({1: {b"x": 1}}).Fit(self.request)


if __name__ == "__main__":
    unittest.main()
