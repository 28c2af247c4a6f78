"""Names for a model's parts that depend on neither Keras's version nor the process's past."""

import keras


def named_weights(layer: keras.Layer) -> dict[str, keras.Variable]:
    """By the attributes that lead to each, such as `encoder-embed-embeddings`."""
    weights = {}
    for attribute, part in parts_of(layer):
        if isinstance(part, keras.Variable):
            weights[part.name] = part
        else:
            weights |= {f"{attribute}-{name}": inner for name, inner in named_weights(part).items()}
    return weights


def name_layers(layer: keras.Layer, name: str = "model") -> None:
    """Names each sublayer after its attribute. TensorFlow adds gradients up in the order of their
    ops' names, and Keras's names count the layers that the process has made: a resumed run would
    round otherwise than an unbroken one."""
    layer.name = name
    for attribute, part in parts_of(layer):
        if isinstance(part, keras.Layer):
            name_layers(part, attribute)


def parts_of(layer: keras.Layer) -> list[tuple[str, keras.Layer | keras.Variable]]:
    return [
        (attribute, value)
        for attribute, value in sorted(vars(layer).items())
        if isinstance(value, keras.Variable)
        or (isinstance(value, keras.Layer) and not attribute.startswith("_"))
    ]
