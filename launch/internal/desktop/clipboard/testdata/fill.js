// Fills the private pasteboard that is named after a file with the items in that file, as bridge.js reads them.
// With a second argument, it releases the pasteboard.
ObjC.import('AppKit');

function run(argv) {
	const board = $.NSPasteboard.pasteboardWithName(argv[0]);
	if (argv.length > 1) {
		board.releaseGlobally;
		return;
	}
	const items = $.NSMutableArray.array;
	for (const held of JSON.parse($.NSString.stringWithContentsOfFileEncodingError(argv[0], $.NSUTF8StringEncoding, null).js)) {
		const item = $.NSPasteboardItem.alloc.init;
		for (const type in held) item.setDataForType($.NSData.alloc.initWithBase64EncodedStringOptions(held[type], 0), type);
		items.addObject(item);
	}
	board.clearContents;
	board.writeObjects(items);
	// The system may drop the files of a writer that ends before they have been read back.
	const written = board.pasteboardItems;
	for (let i = 0; i < written.count; i++) written.objectAtIndex(i).stringForType('public.file-url');
}
