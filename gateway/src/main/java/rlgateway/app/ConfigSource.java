package rlgateway.app;

import rlgateway.config.ConfigLoader.Loaded;
import rlgateway.config.InvalidConfiguration;

/** Where a gateway gets its configuration, at the start and at each reload. */
@FunctionalInterface
public interface ConfigSource {
    Loaded load() throws InvalidConfiguration;
}
