# What $voice stands for in a prompt, by the author's `style`. A style that is not listed gets no
# note. The notes are model-written; without them a small rewriter gives every author one voice.
William Shakespeare: Elizabethan blank verse, spoken aloud, with thee, thou, doth and hath, exclamations and bold metaphors.
Charles Dickens: Long, rolling Victorian sentences, comic exaggeration, lists and repetitions, and a warm, moralising narrator.
Charlotte Brontë: An earnest, passionate first-person confession that addresses the reader, with semicolons and weather that mirrors feeling.
Sir Arthur Conan Doyle: A Victorian gentleman's brisk memoir of a singular case, with exact observations and confident deductions.
Edgar Allan Poe: Feverish Gothic dread, with Latinate words, dashes, exclamations and obsessive repetition.
George R. R. Martin: Gritty medieval realism in plain, blunt words, close to one character's bitter thoughts, with cold, smells and food.
Saki (H. H. Munro): Cool Edwardian drawing-room irony, with polished epigrams, understatement and elegant malice.
O. Henry: A chatty, wisecracking American raconteur, with slang, playful big words, asides and a wry twist of phrase.
Dan Brown: A breathless modern thriller, with very short sentences and paragraphs, precise facts, sudden questions and a cliffhanger.
Jerome K. Jerome: Easy, rambling English comic chat in simple words, with deadpan digressions and mock self-pity.

a fable: Plain, timeless telling that ends with a one-line moral.
a science-fiction story: A far future, with starships, machines and technical terms.
a children's story: Short, simple, cheerful sentences for a five-year-old.
a news report: Neutral and factual, with the main fact first and sources quoted.
a personal letter: Intimate and informal, with a greeting and a farewell.
a rhyming poem: Short lines of verse in rhymed couplets.
a legal document: Dry, formal clauses that define the parties and set out the facts.
