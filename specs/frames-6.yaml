# Six classes of frame in running speech. The data section is for TIMIT or NLTK's sample of it:
#   rulesys learn frames-6 --data FOLDER
# For another corpus, extend this spec and write your own. Nothing else depends on the corpus.
data:
  fields: '(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/\w+\.wav$'
  labels: {extension: phn}
  classes: timit-6
examples: {unit: frame, every: 8 ms}
descriptors:
  context: {file: frames}
  tsf: {file: timescale}
learners:
  rules: {type: charade, use: [context], max_rules: 100, ridge: 5, smooth: states}
  network: {type: bayes, use: [context], parameters: cl, bins: 8, prior: 50, smooth: states}
  paper: {type: bayes, use: [tsf], structure: tan-omi, parameters: ml, epsilon: 0.00001}
evaluation:
  measure: accuracy
  split: {by: speaker, folds: 5}
