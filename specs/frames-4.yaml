# Silence, voiced, unvoiced or mixed, for each frame. The data section is for TIMIT or its sample:
#   rulesys learn frames-4 --data FOLDER
# For another corpus, extend this spec and write your own. Nothing else depends on the corpus.
extends: frames-6
data:
  fields: '(?P<speaker>(?P<sex>[mf])[a-z]{3}\d)/\w+\.wav$'
  labels: {extension: phn}
  classes: timit-4
