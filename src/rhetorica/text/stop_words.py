"""Function words of English and Spanish, which say nothing of a topic. The list is model-written."""

STOP_WORDS = """
about after again all also and any are because been before being but can could did does doing down each
even every for from get got had has have her here him his how into its just like more most much not now
off once one only other our ours out over own same she should some still such than that the their them
then there these they this those too under until very was way well were what when where which while who
why will with would you your
algo ante aquí así como con cuando del desde donde ella ellos entre era esa ese eso esta este esto está
están fue han hay las les los mis muy más nos para pero por porque que qué ser sin sobre son sus también
tan tiene todo todos una uno unos
""".split()
