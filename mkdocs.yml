site_name: Stratagem
site_dir: build/site
exclude_docs: /site/
watch: [README.md, CONTRIBUTING.md]
# These add the home page, the navigation and the API reference.
hooks: [docs/site/pages.py, docs/site/reference.py]

theme:
  name: material
  font: false
  features: [content.code.copy, navigation.footer, search.highlight]
  palette:
    - { media: "(prefers-color-scheme: light)", scheme: default }
    - { media: "(prefers-color-scheme: dark)", scheme: slate }

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

validation:
  anchors: warn
  unrecognized_links: warn

plugins:
  - search: { separator: '[\s\-.,:()=]+' }
  - mkdocstrings:
      handlers:
        python:
          options:
            docstring_style: null
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_if_no_docstring: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true
