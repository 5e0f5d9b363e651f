package main

type pipelineCommands struct{}
