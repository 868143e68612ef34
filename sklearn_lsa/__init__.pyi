from . import datasets as datasets
from . import metrics as metrics
from .scoring.knn import KNNEssayScorer as KNNEssayScorer
from .space.decomposition import LSASpace as LSASpace
from .space.vectorizer import LSAVectorizer as LSAVectorizer
from .space.weighting import LogEntropyTransformer as LogEntropyTransformer
from .text.counter import WordCounter as WordCounter
