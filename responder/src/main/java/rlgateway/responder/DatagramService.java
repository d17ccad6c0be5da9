package rlgateway.responder;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.DatagramChannel;
import java.util.Arrays;
import java.util.function.BiConsumer;

/** A UDP socket with a thread that reads it. */
final class DatagramService implements AutoCloseable {
    private static final System.Logger LOG = System.getLogger(DatagramService.class.getName());

    private final DatagramChannel channel;
    private final InetSocketAddress address;

    DatagramService(InetSocketAddress listen) {
        try {
            channel = DatagramChannel.open();
            try {
                channel.setOption(StandardSocketOptions.SO_RCVBUF, 4 << 20).bind(listen);
                address = new InetSocketAddress(
                        listen.getAddress(), channel.socket().getLocalPort());
            } catch (IOException e) {
                channel.close();
                throw e;
            }
        } catch (IOException e) {
            throw new UncheckedIOException(
                    "cannot listen on " + listen.getHostString() + ":" + listen.getPort() + ": " + e.getMessage(), e);
        }
    }

    InetSocketAddress address() {
        return address;
    }

    void serve(String threadName, BiConsumer<byte[], InetSocketAddress> handler) {
        var thread = new Thread(() -> read(handler), threadName);
        thread.setDaemon(true);
        thread.start();
    }

    private void read(BiConsumer<byte[], InetSocketAddress> handler) {
        var buffer = ByteBuffer.allocate(2048);
        while (true) {
            try {
                var from = (InetSocketAddress) channel.receive(buffer.clear());
                handler.accept(Arrays.copyOf(buffer.array(), buffer.position()), from);
            } catch (ClosedChannelException closed) {
                return;
            } catch (IOException | RuntimeException e) {
                LOG.log(System.Logger.Level.WARNING, "a datagram could not be handled", e);
            }
        }
    }

    void send(byte[] datagram, InetSocketAddress to) {
        try {
            channel.send(ByteBuffer.wrap(datagram), to);
        } catch (IOException e) {
            LOG.log(channel.isOpen() ? System.Logger.Level.WARNING : System.Logger.Level.DEBUG, "a send failed", e);
        }
    }

    @Override
    public void close() {
        try {
            channel.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
