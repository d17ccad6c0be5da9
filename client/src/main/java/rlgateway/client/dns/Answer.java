package rlgateway.client.dns;

import java.time.Duration;

/** What a lookup found, and the shortest TTL among the records behind it. */
public record Answer<T>(T value, Duration ttl) {}
