-- One row per row of the corpus's matrix, in order.
select published_on, title, url from corpus order by article
