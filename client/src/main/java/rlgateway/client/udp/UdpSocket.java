package rlgateway.client.udp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.FixedRecvByteBufAllocator;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.epoll.EpollDatagramChannel;
import io.netty.channel.socket.DatagramChannel;
import io.netty.channel.socket.DatagramPacket;
import io.netty.channel.unix.SegmentedDatagramPacket;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import rlgateway.client.wire.Layout;

/**
 * One UDP socket, confined to its event loop. It uses Netty directly because Vert.x's socket makes a system call for
 * every datagram and reads only one in a turn.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Netty's addListener returns its receiver.
final class UdpSocket extends SimpleChannelInboundHandler<DatagramPacket> implements Link {
    /** So that a flood of datagrams cannot keep the loop from its other work. */
    static final int READS_PER_TURN = 64;

    private static final int READS_PER_CALL = 16;
    /** Above the protocol's limit, so that an oversized datagram is seen as one and not cut to fit. */
    private static final int READ_SIZE = Layout.MAX_DATAGRAM + 80;
    /** So many of the largest datagrams still fit the 64 KiB of one segmented send. */
    private static final int BATCH_LIMIT = 48;

    private static final int BATCHES_SEARCHED = 16;
    /** Bounds the kernel's queues, as far as it allows, and ours when the kernel's is full. */
    private static final int QUEUE_BYTES = 4 << 20;

    private static final long SEGMENTING_PAUSE = TimeUnit.MINUTES.toNanos(1);

    private final DatagramChannel channel;
    private final SteeredSocket.Owner owner;
    private final SocketEvents events;
    private final boolean canSegment;
    private final int readLimit;
    private final byte[] received = new byte[READ_SIZE];
    private final Runnable flush = this::flush;
    private List<Batch> queued = new ArrayList<>();
    private long segmentFrom = System.nanoTime();
    private int readThisTurn;
    private boolean readToLimit;

    /** Datagrams of one size for one address, which Linux can take through its network stack as one. */
    private record Batch(InetSocketAddress to, int size, List<Outgoing> datagrams) {}

    private record Outgoing(
            @SuppressWarnings("ArrayRecordComponent") byte[] bytes,
            @Nullable Sender sender) {}

    UdpSocket(DatagramChannel channel, SteeredSocket.Owner owner, SocketEvents events) {
        this.channel = channel;
        this.owner = owner;
        this.events = events;
        int perCall = 1;
        if (channel instanceof EpollDatagramChannel epoll) {
            epoll.config().setMaxDatagramPayloadSize(READ_SIZE);
            perCall = READS_PER_CALL;
        }
        canSegment = perCall > 1 && EpollDatagramChannel.isSegmentedDatagramPacketSupported();
        // Netty tests its limit between calls, so the last call may add all but one of its datagrams beyond it.
        readLimit = READS_PER_TURN - perCall + 1;
        channel.config()
                .setRecvByteBufAllocator(
                        new FixedRecvByteBufAllocator(perCall * READ_SIZE).maxMessagesPerRead(readLimit))
                .setReceiveBufferSize(QUEUE_BYTES)
                .setWriteBufferWaterMark(new WriteBufferWaterMark(QUEUE_BYTES / 2, QUEUE_BYTES));
        channel.pipeline().addLast(this);
    }

    int port() {
        return channel.localAddress().getPort();
    }

    /** Whether reading stopped at the turn's limit since this was last asked, so that more may be waiting. */
    boolean takeBacklog() {
        boolean backlog = readToLimit;
        readToLimit = false;
        return backlog;
    }

    ChannelFuture close() {
        flush();
        return channel.close();
    }

    @Override
    protected void channelRead0(ChannelHandlerContext context, DatagramPacket packet) {
        readThisTurn++;
        ByteBuf content = packet.content();
        int length = Math.min(content.readableBytes(), received.length);
        content.readBytes(received, 0, length);
        owner.received(received, length, this);
    }

    @Override
    public void channelReadComplete(ChannelHandlerContext context) {
        readToLimit = readThisTurn >= readLimit;
        readThisTurn = 0;
    }

    @Override
    public void send(byte[] datagram, InetSocketAddress to, @Nullable Sender sender) {
        if (queued.isEmpty()) {
            channel.eventLoop().execute(flush);
        }
        batchFor(to, datagram.length).datagrams().add(new Outgoing(datagram, sender));
    }

    private Batch batchFor(InetSocketAddress to, int size) {
        for (int i = queued.size() - 1; i >= Math.max(0, queued.size() - BATCHES_SEARCHED); i--) {
            Batch batch = queued.get(i);
            if (batch.size() == size
                    && batch.datagrams().size() < BATCH_LIMIT
                    && batch.to().equals(to)) {
                return batch;
            }
        }
        var batch = new Batch(to, size, new ArrayList<>());
        queued.add(batch);
        return batch;
    }

    @Override
    public void flush() {
        if (queued.isEmpty()) {
            return;
        }
        List<Batch> batches = queued;
        queued = new ArrayList<>();
        for (Batch batch : batches) {
            if (!channel.isWritable()) {
                var full = new IOException("the socket's send queue is full");
                batch.datagrams().forEach(datagram -> failed(datagram, batch.to(), full));
            } else if (canSegment && batch.datagrams().size() > 1 && System.nanoTime() - segmentFrom >= 0) {
                writeSegmented(batch);
            } else {
                writeEach(batch);
            }
        }
        channel.flush();
    }

    private void writeSegmented(Batch batch) {
        ByteBuf joined =
                channel.alloc().ioBuffer(batch.size() * batch.datagrams().size());
        for (Outgoing datagram : batch.datagrams()) {
            joined.writeBytes(datagram.bytes());
        }
        channel.write(new SegmentedDatagramPacket(joined, batch.size(), batch.to()))
                .addListener(written -> {
                    if (!written.isSuccess()) {
                        // Some devices and tunnels refuse segmented sends and take plain ones.
                        segmentFrom = System.nanoTime() + SEGMENTING_PAUSE;
                        batch.datagrams().forEach(datagram -> send(datagram.bytes(), batch.to(), datagram.sender()));
                    }
                });
    }

    private void writeEach(Batch batch) {
        for (Outgoing datagram : batch.datagrams()) {
            ByteBuf content = channel.alloc().ioBuffer(batch.size()).writeBytes(datagram.bytes());
            channel.write(new DatagramPacket(content, batch.to())).addListener(written -> {
                if (!written.isSuccess()) {
                    failed(datagram, batch.to(), written.cause());
                }
            });
        }
    }

    private void failed(Outgoing datagram, InetSocketAddress to, Throwable cause) {
        events.sendFailed(to, cause);
        if (datagram.sender() != null) {
            datagram.sender().sendFailed(cause);
        }
    }
}
