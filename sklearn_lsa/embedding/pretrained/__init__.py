"""The optional language model: its files, its network, and a cache of its vectors."""

from sklearn_lsa.embedding.pretrained.encoder import PretrainedEncoder

__all__ = ["PretrainedEncoder"]
