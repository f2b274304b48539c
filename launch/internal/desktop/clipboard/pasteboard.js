// Prints what a macOS pasteboard holds, for readTagged. An argument names a pasteboard other than the user's.
ObjC.import('AppKit');

function run(argv) {
	const board = argv.length ? $.NSPasteboard.pasteboardWithName(argv[0]) : $.NSPasteboard.generalPasteboard;
	const stdout = $.NSFileHandle.fileHandleWithStandardOutput;
	const print = text => stdout.writeData($(text).dataUsingEncoding($.NSUTF8StringEncoding));
	const types = ObjC.deepUnwrap(board.types) || [];

	// The image of a file that was copied in Finder is its icon. Other programs put a real image
	// beside a temporary file, which may be gone.
	const paths = filesOn(board);
	if (paths.length || types.includes('com.apple.icns')) {
		print('F');
		for (const path of paths) {
			print(path);
			stdout.writeData($.NSMutableData.dataWithLength(1)); // a NUL, which the bridge may not keep in a string
		}
		return;
	}

	const type = ['public.png', 'public.jpeg', 'com.compuserve.gif', 'public.tiff'].find(type => types.includes(type));
	if (!type) return;
	print('I');
	let image = board.dataForType(type);
	if (type === 'public.tiff') {
		const asPNG = 4; // NSBitmapImageFileTypePNG
		image = $.NSBitmapImageRep.imageRepWithData(image).representationUsingTypeProperties(asPNG, $({}));
	}
	stdout.writeData(image);
}

// Returns the paths of the board's files that exist. Finder names a file by its id, which NSURL resolves.
function filesOn(board) {
	const items = board.pasteboardItems, paths = [];
	for (let i = 0; !items.isNil() && i < items.count; i++) {
		const link = items.objectAtIndex(i).stringForType('public.file-url');
		const url = link.isNil() ? link : $.NSURL.URLWithString(link);
		const path = url.isNil() ? undefined : ObjC.unwrap(url.path);
		if (path && $.NSFileManager.defaultManager.fileExistsAtPath(path)) paths.push(path);
	}
	return paths;
}
