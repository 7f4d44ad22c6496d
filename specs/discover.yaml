# Finds the cues to any contrast between segments or whole recordings, with no descriptor written:
#   rulesys learn discover --data SPEC
examples:
  unit: segment
descriptors:
  candidates: {file: candidates}
  stops: {file: stops}
  voice: {file: voice}
learners:
  rules: {type: charade, select: 40, max_length: 3, blur: 0.7, balance: true}
  network: {type: bayes, select: 40, hidden: label}
evaluation:
  measure: balanced
