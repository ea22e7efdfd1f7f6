import yaml

from assistive_models.recipe import Recipe


def tiny_recipe(network, steps=2, **changes):
    schedule = {"steps": steps, "batch_size": 2, "learning_rate": 1e-4, "save_every_steps": 2}
    recipe = {
        "network": network,
        "input_size": (96, 64),
        "schedule": schedule,
        "sets": {"tiny": {"depth_scale_m": 0.001}},
    }
    return Recipe.model_validate(recipe | changes)


def saved(recipe, path):
    path.write_text(yaml.safe_dump(recipe.model_dump(mode="json")))
    return path


WEARABLE = {"kind": "wearable", "crop_size": (64, 64), "simulated_paving_share": 0.3, "whole_frame_share": 0}
DOUBLE_ENCODER = {"kind": "double_encoder", "drop_share": 0.5}
LINTENTION = {"kind": "lintention_net", "backbone_weights": None, "regions_per_photo": 8}
