-- One row per cell of the corpus's matrix that is not zero.
select article, position as word, count
from corpus join word_counts using (text_id) join vocabulary using (word)
