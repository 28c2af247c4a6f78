"""Names for a model's weights that do not depend on Keras's version."""

import keras


def named_weights(layer: keras.Layer) -> dict[str, keras.Variable]:
    """By the attributes that lead to each, such as `encoder-embed-embeddings`."""
    weights = {}
    for attribute, value in sorted(vars(layer).items()):
        if isinstance(value, keras.Variable):
            weights[value.name] = value
        elif isinstance(value, keras.Layer) and not attribute.startswith("_"):
            weights |= {
                f"{attribute}-{name}": inner for name, inner in named_weights(value).items()
            }
    return weights
