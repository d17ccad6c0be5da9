package rlgateway.rules;

/** Replaces every header of this name. A value that comes out empty only removes them. */
public record HeaderSetting(String name, Template value) {}
