# The same narratives in seven text types, in place of ten authors' styles.
study: text-types
style_factor: text type
repeats: 3
authors:
  - {name: fable, style: a fable, label: Fable}
  - {name: science-fiction, style: a science-fiction story, label: Science fiction}
  - {name: childrens-story, style: a children's story, label: Children's story}
  - {name: news, style: a news report, label: News report}
  - {name: letter, style: a personal letter, label: Personal letter}
  - {name: poem, style: a rhyming poem, label: Rhyming poem}
  - {name: legal, style: a legal document, label: Legal document}
rewriter:
  prompt: resources/prompts/text-type.txt
