# Any labelled segments, consonants included. Extend it with your own data section.
data:
  rate: 16 kHz
examples:
  unit: segment
descriptors:
  cues: {file: phones}
learners:
  rules: {type: charade, blur: 0.3}
  network: {type: bayes, structure: tan-cmi, nodes: gaussian}
