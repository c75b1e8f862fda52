# The paper's study. config/README.md describes every setting, including those left out here.
study: paper # results go to results/<study>/
corpus: null # a table of narrative, author, text[, repeat]; when set, nothing is rewritten

narratives:
  - name: twelfth-night
    title: Twelfth Night
    author: shakespeare
    file: resources/excerpts/twelfth-night.txt
    credit: William Shakespeare, Twelfth Night, or What You Will (1623)
  - name: two-cities
    title: A Tale of Two Cities
    author: dickens
    file: resources/excerpts/two-cities.txt
    credit: Charles Dickens, A Tale of Two Cities (1859)
  - name: jane-eyre
    title: Jane Eyre
    author: bronte
    file: resources/excerpts/jane-eyre.txt
    credit: Charlotte Brontë, Jane Eyre (1847)
  - name: baskervilles
    title: The Hound of the Baskervilles
    author: doyle
    file: resources/excerpts/baskervilles.txt
    credit: Arthur Conan Doyle, The Hound of the Baskervilles (1902)
  - name: tell-tale-heart
    title: The Tell-Tale Heart
    author: poe
    file: resources/excerpts/tell-tale-heart.txt
    credit: Edgar Allan Poe, The Tell-Tale Heart (1843)
  # A Dance with Dragons is in copyright. To use your copy, set file, title and credit, and drop stand_in.
  - name: fantasy
    title: Fantasy stand-in
    author: martin
    file: resources/excerpts/fantasy-stand-in.txt
    credit: Model-written stand-in for George R. R. Martin, A Dance with Dragons
    stand_in: true
  - name: cernogratz
    title: The Wolves of Cernogratz
    author: saki
    file: resources/excerpts/cernogratz.txt
    credit: Saki, The Wolves of Cernogratz, in The Toys of Peace (1919)
  - name: last-leaf
    title: The Last Leaf
    author: o-henry
    file: resources/excerpts/last-leaf.txt
    credit: O. Henry, The Last Leaf, in The Trimmed Lamp (1907)
  # Angels and Demons is in copyright too.
  - name: thriller
    title: Thriller stand-in
    author: brown
    file: resources/excerpts/thriller-stand-in.txt
    credit: Model-written stand-in for Dan Brown, Angels and Demons
    stand_in: true
  - name: three-men
    title: Three Men in a Boat
    author: jerome
    file: resources/excerpts/three-men.txt
    credit: Jerome K. Jerome, Three Men in a Boat (1889)

authors:
  - {name: shakespeare, style: William Shakespeare}
  - {name: dickens, style: Charles Dickens}
  - {name: bronte, style: Charlotte Brontë}
  - {name: doyle, style: Sir Arthur Conan Doyle}
  - {name: poe, style: Edgar Allan Poe}
  - {name: martin, style: George R. R. Martin}
  - {name: saki, style: Saki (H. H. Munro)}
  - {name: o-henry, style: O. Henry}
  - {name: brown, style: Dan Brown}
  - {name: jerome, style: Jerome K. Jerome}

repeats: 10

rewriter:
  model: HuggingFaceTB/SmolLM3-3B
  base_url: null # null runs the model on this machine, for the replies that are not recorded

encoders: [google-bert/bert-base-uncased] # hub names (NAME or NAME@REVISION) or folders
poolings: [cls] # cls, mean, last
precision: float32 # or bfloat16
seed: 0
mds: {max_iter: 300}
