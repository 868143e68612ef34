"""The optional language model: its files, its network, and a cache of its vectors."""

from sklearn_lsa.embedding.pretrained.encoder import PretrainedEncoder
from sklearn_lsa.embedding.pretrained.judge import PretrainedJudge

__all__ = ["PretrainedEncoder", "PretrainedJudge"]
