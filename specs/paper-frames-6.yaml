# Table 2 of Pernkopf and Pham: six classes of frame, on TIMIT or NLTK's sample of it.
#   rulesys learn paper-frames-6 --data FOLDER
extends: paper-frames-4
data:
  fields: '(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/\w+\.wav$'
  labels: {extension: phn}
  classes: timit-6
