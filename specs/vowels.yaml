# Vowels from their formants, relative to the speaker. The data section is for Hillenbrand's corpus:
#   rulesys learn vowels --data FOLDER
# For another corpus, extend this spec and write your own. Nothing else depends on the corpus.
data:
  fields: '(?P<speaker>(?P<group>[mwbg])\d\d)(?P<vowel>\w\w)\.wav$'
  labels: {table: timedata.dat, file: File, start: Start, end: End, point: Center1, unit: ms, label: vowel}
  classes: vowels
examples:
  unit: segment
descriptors:
  formants: {file: vowels}
learners:
  rules: {type: charade, blur: 0.5}
  network: {type: bayes, structure: full, nodes: gaussian}
  nn-csp: {type: neighbours, distance: csp}
evaluation:
  measure: accuracy
  split: {by: speaker, folds: 5}
