package pdf

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/klippa-app/go-pdfium"
	"github.com/klippa-app/go-pdfium/webassembly"
	"github.com/tetratelabs/wazero"
	"github.com/tetratelabs/wazero/api"
	"github.com/tetratelabs/wazero/experimental"
)

const (
	maxReaders = 2
	// maxReaderMemory is all that PDFium has for one file.
	maxReaderMemory = 128 << 20
	wasmPageBytes   = 64 << 10
)

// engine is PDFium, compiled when the first PDF arrives. Each file gets a new instance of it.
var engine struct {
	start sync.Once
	ready chan struct{}
	pool  pdfium.Pool
	err   error
}

// newReader waits for the engine, and for one of its instances.
func newReader(ctx context.Context) (pdfium.Pdfium, error) {
	engine.start.Do(func() {
		engine.ready = make(chan struct{})
		go func() {
			defer close(engine.ready)
			engine.pool, engine.err = compile()
			debug.FreeOSMemory() // the compiler's garbage is several times what the engine keeps
		}()
	})
	select {
	case <-engine.ready:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	if engine.err != nil {
		return nil, engine.err
	}
	return engine.pool.GetInstanceWithContext(ctx)
}

func compile() (pdfium.Pool, error) {
	config := webassembly.Config{
		Context:  experimental.WithCompilationWorkers(context.Background(), min(runtime.GOMAXPROCS(0), 4)),
		MaxTotal: maxReaders,
		FSConfig: wazero.NewFSConfig(), // no files: the default is all of them
		Stdout:   io.Discard,
		Stderr:   io.Discard,
	}
	uncached := wazero.NewRuntimeConfig().
		WithCoreFeatures(api.CoreFeaturesV2 | experimental.CoreFeaturesExceptionHandling).
		WithMemoryLimitPages(maxReaderMemory / wasmPageBytes).
		WithCloseOnContextDone(true)
	if cache, err := openCache(); err == nil {
		config.RuntimeConfig = uncached.WithCompilationCache(cache)
		if pool, err := webassembly.Init(config); err == nil {
			return pool, nil
		}
	}
	// A cache that is missing, read-only or damaged costs only time.
	config.RuntimeConfig = uncached
	return webassembly.Init(config)
}

func openCache() (wazero.CompilationCache, error) {
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, err
	}
	return wazero.NewCompilationCacheWithDir(filepath.Join(dir, "nodionbot"))
}
