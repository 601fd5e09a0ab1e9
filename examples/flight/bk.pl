% What is known of some animals. docs/revising.md uses this folder.
bird(robin).
bird(swift).
bird(wren).
bird(gull).
bird(kiwi).
bat(noctule).
bat(serotine).
bat(pipistrelle).
fish(pike).
cat(lynx).
