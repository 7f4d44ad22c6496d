# Table 1 of Pernkopf and Pham: four classes of frame, on TIMIT or NLTK's sample of it.
#   rulesys learn paper-frames-4 --data FOLDER
data:
  fields: '(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/\w+\.wav$'
  labels: {extension: phn}
  classes: timit-4
examples: {unit: frame, every: 8 ms}
descriptors:
  tsf: {file: timescale}
  mfcc: {file: mfcc}
learners:
  "{set}-{structure}-{fit}":
    grid:
      set: [tsf, mfcc]
      structure: {nb: naive, cmi: tan-cmi, omi: tan-omi}
      fit: [ml, cl]
    type: bayes
    use: ["{set}"]
    structure: "{structure}"
    parameters: "{fit}"
    epsilon: 0.00001
  rules: {type: charade, use: [tsf]}
  nn-csp: {type: neighbours, distance: csp, references: 1000}
evaluation:
  measure: accuracy
  split: {by: recording, test: 30%}
  subsets:
    all: true
    men: sex = "m"
    women: sex = "f"
