from pig_util import outputSchema


@outputSchema("initials:chararray")
def initials(name):
    return name and "".join(word[0].upper() for word in name.split())


@outputSchema("steps:{(step:chararray)}")
def steps(path):
    return [part for part in path.split("/") if part]
