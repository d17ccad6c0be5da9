/**
 * Gets commands to the right Redis server: connections, reconnection, Sentinel and Cluster. Every object belongs to one
 * worker and is used on its thread.
 */
@NullMarked
package rlgateway.engine.redis.net;

import org.jspecify.annotations.NullMarked;
