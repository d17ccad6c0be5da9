package rlgateway.rules.settings;

import org.jspecify.annotations.Nullable;

public record AdminSettings(Address listen, @Nullable Secret token) {}
