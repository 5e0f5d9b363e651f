package main

type kernelCommands struct{}
